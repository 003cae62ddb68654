import json

import pytest
from scripted_server import Answer, Fault, ScriptedServer

from threeq.asqp_model import parse_hash_line
from threeq.chains import LLMExtractor, open_llm
from threeq.core import Quad, Query, Span

TEXT = "The Soup was cold, 服务很好."
CATEGORIES = ("food quality", "service general")


def reply(*quads):
    keys = ("aspect", "opinion", "category", "polarity")
    return json.dumps({"quads": [dict(zip(keys, quad, strict=True)) for quad in quads]})


def extract(script, *options):
    with ScriptedServer(script) as server:
        [found] = LLMExtractor(open_llm("scripted", server.url), *options).extract([Query(TEXT, "food")])
    return found, server.calls


def test_spans_come_from_the_text_and_invented_ones_are_dropped():
    answer = reply(
        ("soup", "cold", "FOOD#QUALITY", "negative"),
        ("soup", "cold", "food quality", "negative"),
        ("waiter", "很好", "service general", "positive"),
        (None, "很好", "mood", "positive"),
    )
    found, [call] = extract(lambda _: f"```json\n{answer}\n```", CATEGORIES)
    soup, cold, kind = Span.of(TEXT, 4, 8), Span.of(TEXT, 13, 17), Span.of(TEXT, 21, 23)
    assert found.quads == [
        Quad(aspect=soup, opinion=cold, category="food quality", polarity="negative"),
        Quad(aspect=None, opinion=kind, category=None, polarity="positive"),
    ]
    [claim] = call.body["response_format"]["json_schema"]["schema"]["$defs"].values()
    assert claim["properties"]["category"]["enum"] == list(CATEGORIES)
    assert (claim["additionalProperties"], len(claim["required"])) == (False, 4)


def test_a_model_that_is_not_held_to_the_schema_is_understood():
    found, _ = extract(lambda _: '{"quads": [{"aspect": "NULL", "opinion": "cold", "polarity": "Negative"}]}')
    assert found.quads == [
        Quad(aspect=None, opinion=Span.of(TEXT, 13, 17), category=None, polarity="negative")
    ]


def test_examples_are_earlier_turns():
    example = parse_hash_line("loved it .####[['NULL', 'food quality', 'positive', 'loved']]", "food")
    found, [call] = extract(lambda _: reply(), CATEGORIES, [example])
    task, shown, asked = (message["content"] for message in call.messages)
    assert found.quads == []
    assert task.startswith("List the opinions")
    assert shown == reply((None, "loved", "food quality", "positive"))
    assert asked == f'Field: food\nText: "{TEXT}"'


def test_a_server_without_structured_output_is_asked_without_it():
    found, calls = extract(lambda call: Fault(400) if "response_format" in call.body else reply())
    assert (found.quads, len(calls)) == ([], 2)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("The soup is the aspect.", "no list of quads"),
        (reply(("soup", "cold", None, "mixed")), "no list of quads"),
        (Answer('{"quads": [{"aspect"', "length"), "--max-tokens"),
    ],
)
def test_an_unusable_answer_is_an_error_rather_than_no_quads(answer, cause):
    found, _ = extract(lambda _: answer)
    assert found.quads is None
    assert cause in found.error
