import asyncio
import threading

import pytest
from langchain_core.callbacks import get_usage_metadata_callback
from langchain_core.language_models import FakeListChatModel
from scripted_server import Answer, Fault, ScriptedServer, by_keyword

from threeq.chains import Control, LLMReader, open_llm
from threeq.core import InputError, Query, Turn
from threeq.memory import Case

GIVEN = 'Given the sentence "A good pen.", the field of it is office.'
WHAT = f"{GIVEN} What is the most crucial entity described in it?"
WHY = "Why is this entity mentioned in this sentence?"
HOW = "Based on the above reasons, how would you describe the sentiment polarity towards the sentence?"
PEN = Query("A good pen.", "office")


def reader(server, method="3q", concurrency=8, **switches):
    return LLMReader(open_llm("scripted", server.url, concurrency=concurrency), method, **switches)


def contents(call):
    return [message["content"] for message in call.messages]


def test_three_questions_each_carry_the_pairs_before_them():
    with ScriptedServer() as server:
        result = reader(server).invoke(PEN)
    assert [contents(call) for call in server.calls] == [
        [WHAT],
        [WHAT, result.what, WHY],
        [WHAT, result.what, WHY, result.why, HOW],
    ]
    assert [m["role"] for m in server.calls[2].messages] == ["user", "assistant"] * 2 + ["user"]
    assert (result.polarity, result.decided_by, result.confidence) == ("positive", "scripted", None)
    assert result.how == "The sentiment polarity is positive."
    assert result.usage.calls == 3 and result.usage.input_tokens > result.usage.output_tokens > 0
    assert not any(call.body.get("stream") for call in server.calls)


def test_braces_in_a_text_or_an_answer_stay_text():
    with ScriptedServer(lambda call: "{what} {0} neutral") as server:
        reader(server, "thor").invoke(Query("{name} {", target="{text}"))
    assert server.calls[2].question.startswith('Given the sentence "{name} {", {what} {0} neutral {what}')


def test_no_dialogue_reaches_another_texts():
    texts = [f"{'good' if n % 2 else 'bad'} item{n}." for n in range(12)]
    with ScriptedServer() as server:
        results = reader(server).batch([Query(text) for text in texts])
    assert [r.polarity for r in results] == ["negative", "positive"] * 6
    assert [r.what for r in results] == [f"The entity is item{n}." for n in range(12)]
    assert all(sum("Given the sentence" in c for c in contents(call)) == 1 for call in server.calls)


@pytest.mark.parametrize(
    ("method", "last_prompt", "calls"),
    [
        ("direct", 'Given the sentence "A good pen.", what is the sentiment polarity towards it?', 1),
        (
            "zerocot",
            'Q: Given the sentence "A good pen.", what is the sentiment polarity towards it?\n'
            "A: Let's think step by step. 1: positive.\nThe sentiment polarity toward the sentence is",
            2,
        ),
        (
            "thor",
            'Given the sentence "A good pen.", 1: positive. 2: positive. '
            "Based on such opinion, what is the sentiment polarity towards pen?",
            3,
        ),
    ],
)
def test_baselines_send_separate_prompts(method, last_prompt, calls):
    with ScriptedServer(lambda call: f"{call.number}: positive.") as server:
        result = reader(server, method).invoke(Query("A good pen.", "office", "pen"))
    assert [len(call.messages) for call in server.calls] == [1] * calls
    assert server.calls[-1].question == last_prompt
    assert (result.polarity, result.how) == ("positive", f"{calls}: positive.")


def test_thor_says_once_that_it_has_no_target(caplog):
    with ScriptedServer() as server:
        reader(server, "thor", concurrency=1).batch([PEN, Query("Fine.")])
    assert caplog.text.count("no target") == 1


def test_without_dialogue_memory_each_question_sees_only_the_sentence():
    with ScriptedServer() as server:
        reader(server, dialogue_memory=False).invoke(Query("A good pen."))
        with pytest.raises(InputError, match="only 3q"):
            reader(server, "thor", dialogue_memory=False)
    assert contents(server.calls[2]) == [f'Given the sentence "A good pen.". {HOW}']


@pytest.mark.parametrize("how", ["", "Hard to tell.", Answer("It is positive at first, but", "length")])
def test_an_unreadable_answer_gets_one_constrained_follow_up(how):
    with ScriptedServer(lambda call: {3: how, 4: "negative"}.get(call.number, "Hm.")) as server:
        result = reader(server).invoke(PEN)
    assert (result.polarity, result.usage.calls, len(server.calls[3].messages)) == ("negative", 4, 7)
    assert server.calls[3].body["structured_outputs"] == {"choice": ["negative", "neutral", "positive"]}
    assert "structured_outputs" not in server.calls[2].body


def test_ollamas_follow_up_is_held_to_a_schema():
    def script(call):
        return Answer(
            "Hm." if call.number == 1 else '{"answer": "negative"', "length", fingerprint="fp_ollama"
        )

    with ScriptedServer(script) as server:
        assert reader(server, "direct").invoke(PEN).polarity == "negative"
    schema = server.calls[1].body["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["answer"]["enum"] == ["negative", "neutral", "positive"]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("", "no polarity"),
        ("Bananas.", "Bananas"),
        (Answer("", "content_filter"), "content filter"),
        (Answer("<think>positive, or", "length"), "--max-tokens"),
    ],
)
def test_then_it_is_an_error_and_never_a_default(answer, cause):
    with ScriptedServer(lambda call: answer if call.number > 2 else "Hm.") as server:
        result = reader(server).invoke(PEN)
    assert (result.polarity, result.decided_by, len(server.calls)) == (None, None, 4)
    assert cause in result.error


def test_a_model_that_thinks_its_tokens_away_is_not_asked_on_and_the_user_hears_at_once(caplog):
    with ScriptedServer(lambda call: Answer("", "length")) as server:
        results = reader(server, concurrency=1).batch([PEN, Query("Fine.")])
    assert len(server.calls) == 2 and all("--max-tokens" in result.error for result in results)
    assert caplog.text.count("while thinking") == 1


def test_thinking_is_neither_kept_nor_sent_back():
    with ScriptedServer(lambda call: "<think>positive?</think> It is neutral.") as server:
        result = reader(server).invoke(PEN)
    assert (result.polarity, result.what) == ("neutral", "It is neutral.")
    assert "think" not in str(server.calls[2].messages)


OVERFLOWS = {
    "vLLM": Fault(400, "This model's maximum context length is 9 tokens"),
    "llama.cpp": Fault(400, "request (831 tokens) exceeds the available context size (512 tokens)"),
    "OpenAI": Fault(429, "Request too large for gpt on tokens per min (TPM)", "rate_limit_exceeded"),
    "Ollama": Answer("neutral", prompt_tokens=100, fingerprint="fp_ollama"),
}


def overflowing(limit, server="vLLM"):
    return lambda call: OVERFLOWS[server] if len("".join(contents(call))) > limit else by_keyword(call)


@pytest.mark.parametrize("kind", OVERFLOWS)
def test_a_text_that_overflows_the_context_is_read_whole_in_pieces(kind):
    text = "We walked on. " * 200 + "The soup was bad."
    with ScriptedServer(overflowing(1500, kind)) as server:
        result = reader(server).invoke(Query(text))
    pieces = [t.question.split('"')[1] for t in result.dialogue if "crucial" in t.question]
    assert len(pieces) > 1 and "".join(pieces) == text == result.text
    assert result.polarity == "negative"


def test_a_server_that_silently_drops_the_text_is_noticed():
    def like_ollama(call):
        size = len("".join(contents(call))) // 4
        return (
            Answer("neutral", prompt_tokens=40)
            if size > 2048
            else Answer(by_keyword(call), prompt_tokens=size)
        )

    with ScriptedServer(like_ollama) as server:
        assert reader(server).invoke(Query("Bad. " + "We walked on. " * 570)).polarity == "negative"


def test_a_chinese_text_that_fills_ollamas_context_is_read_in_pieces():
    def script(call):
        size = len(call.question)
        return Answer("neutral" if size > 2048 else by_keyword(call), "stop", min(size, 2048), 0, "fp_ollama")

    with ScriptedServer(script) as server:
        assert (
            reader(server, "direct").invoke(Query("太差了。" + "我们继续走。" * 400)).polarity == "negative"
        )


def case(text, polarity, how="It is negative.", why="Because."):
    questions, answers = (f'Given the sentence "{text}". What?', WHY, HOW), ("Ink.", why, how)
    turns = tuple(Turn(question=q, answer=a) for q, a in zip(questions, answers, strict=True))
    return Case(text=text, polarity=polarity, turns=turns)


def test_past_cases_are_earlier_turns_as_far_as_they_fit():
    similar = [
        (case("Whole.", "negative"), 0.9),
        (case("Overruled.", "positive"), 0.8),
        (case("Wordy.", "negative", why="so " * 5000), 0.7),
        (case("长" * 3000, "negative"), 0.6),
    ]
    with ScriptedServer() as server:
        result = reader(server).read(PEN, similar, Control())
    assert [recalled.text for recalled in result.cases] == ["Whole.", "Overruled.", "Wordy."]
    verdict = "The sentiment polarity towards the sentence is {}.".format
    answers = [verdict("negative"), verdict("positive"), "Ink.", "Because.", "It is negative."]
    assert contents(server.calls[0])[1::2] == answers
    assert (result.polarity, len(result.dialogue)) == ("positive", 3)


def test_past_cases_are_dropped_when_they_overflow_a_small_context():
    with ScriptedServer(overflowing(600)) as server:
        result = reader(server).read(PEN, [(case("Ink. " * 200, "negative"), 0.9)], Control())
    assert (result.polarity, result.cases) == ("positive", [])


def test_any_langchain_chat_model_will_do():
    model = FakeListChatModel(responses=["The pen.", "It leaks.", "负面。"])
    result = LLMReader(open_llm(model)).invoke(PEN)
    assert (result.why, result.polarity, result.decided_by) == ("It leaks.", "negative", "FakeListChatModel")
    model.disable_streaming = True
    assert list(LLMReader(open_llm(model)).stream(PEN))[-1].polarity == "negative"


def test_streaming_shows_the_answers_grow():
    with ScriptedServer() as server:
        *partial, final = reader(server).stream(PEN)
        assert final.model_dump() == reader(server).invoke(PEN).model_dump()
    assert [update.what for update in partial[:3]] == ["The", "The entity", "The entity is"]
    assert partial[-1].how == final.how and not any(update.polarity for update in partial)


async def test_async_streams_and_events():
    with ScriptedServer() as server:
        updates = [update async for update in reader(server).astream(PEN)]
        events = [event async for event in reader(server).astream_events(PEN)]
    assert (updates[0].what, updates[-1].polarity) == ("The", "positive")
    started = [event["name"] for event in events if event["event"] == "on_chain_start"]
    assert started[-3:] == ["what", "why", "how"]
    assert any(event["event"] == "on_chat_model_stream" for event in events)


def test_callbacks_reach_the_chat_model():
    with ScriptedServer() as server, get_usage_metadata_callback() as counter:
        results = reader(server).batch([PEN, Query("Fine.")])
    assert counter.usage_metadata["scripted"]["input_tokens"] == sum(r.usage.input_tokens for r in results)


async def gathered(chain, queries):
    return await asyncio.gather(*map(chain.ainvoke, queries))


@pytest.mark.parametrize(
    "run",
    [
        lambda chain, queries: chain.batch(queries),
        lambda chain, queries: [result for _, result in chain.batch_as_completed(queries)],
        lambda chain, queries: asyncio.run(chain.abatch(queries)),
        lambda chain, queries: asyncio.run(gathered(chain, queries)),
    ],
)
def test_every_way_of_calling_fills_the_concurrency_and_no_more(run):
    full = threading.Barrier(40, timeout=30)

    def script(call):
        full.wait()
        return "neutral"

    with ScriptedServer(script) as server:
        results = run(reader(server, "direct", concurrency=40), [Query(str(n)) for n in range(80)])
    assert [result.polarity for result in results] == ["neutral"] * 80
    assert server.most_in_flight == 40
