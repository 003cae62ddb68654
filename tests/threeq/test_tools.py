"""The LangChain tools: shapes, errors and safety. No test here depends on a model's judgement."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain_core.language_models import FakeListChatModel
from langchain_core.utils.function_calling import convert_to_openai_tool
from langchain_tests.integration_tests import ToolsIntegrationTests
from langchain_tests.unit_tests import ToolsUnitTests
from scripted_server import Fault, ScriptedServer, by_keyword

import threeq
from threeq.core import POLARITIES
from threeq.memory import Case, CaseRecord

TEXTS = [
    "😀这家café的拿铁很香，可是服务太慢。",
    "Great decor/music.The soup was cold 🔥",
    "The {name} </s> broke.",
]
CORRECTED = "Boils before I find the mugs."
LONG_CASE = "It leaks. " * 120


def by_name(**options):
    return {tool.name: tool for tool in threeq.tools(**options)}


def call(tool, **args):
    return tool.invoke({"type": "tool_call", "id": "1", "name": tool.name, "args": args})


@pytest.fixture(scope="module")
def memory(tmp_path_factory):
    folder = tmp_path_factory.mktemp("memory")
    CaseRecord(folder).add(
        [Case(text=CORRECTED, polarity="positive"), Case(text=LONG_CASE, polarity="negative")]
    )
    return folder


@pytest.fixture(scope="module")
def local(memory):
    return by_name(memory=memory)


class EachTool:
    tool_invoke_params_example = {"text": "The soup was cold."}  # noqa: RUF012
    tool_constructor = None

    @pytest.fixture(autouse=True, params=["analyze_sentiment", "extract_quads", "recall_cases"])
    def _choose(self, request, local):
        self.tool_constructor = local[request.param]

    @pytest.fixture
    def tool(self, _choose):
        return self.tool_constructor


class TestStandardUnit(EachTool, ToolsUnitTests):
    pass


class TestStandardIntegration(EachTool, ToolsIntegrationTests):
    pass


def test_recall_needs_a_memory():
    assert list(by_name()) == ["analyze_sentiment", "extract_quads"]


def test_a_model_is_told_what_each_argument_is(local):
    schemas = {name: convert_to_openai_tool(tool)["function"]["parameters"] for name, tool in local.items()}
    assert [list(schema["properties"]) for schema in schemas.values()] == [["text", "field"]] * 2 + [
        ["text", "k"]
    ]
    for schema in schemas.values():
        assert schema["required"] == ["text"]
        assert all(argument["description"] for argument in schema["properties"].values())


def test_answers_are_the_analyzers_also_in_parallel():
    tools, expected = by_name(), [*map(threeq.Analyzer(quads=True).invoke, TEXTS)]
    assert any(result.quads for result in expected)
    with ThreadPoolExecutor(6) as pool:
        sentiments = pool.map(tools["analyze_sentiment"].invoke, TEXTS * 3)
        quads = pool.map(tools["extract_quads"].invoke, TEXTS * 3)
    for result, sentiment, answer in zip(expected * 3, sentiments, quads, strict=True):
        assert sentiment["polarity"] in POLARITIES
        assert sentiment == result.model_dump(
            include={"polarity", "confidence", "what", "why", "how", "decided_by"}
        )
        assert answer == result.model_dump(include={"quads"})
        for span in (quad[key] for quad in answer["quads"] for key in ("aspect", "opinion")):
            assert span is None or result.text[span["start"] : span["end"]] == span["text"]


def test_the_agent_reads_chinese_unescaped(local):
    with ScriptedServer(lambda _: "汤太咸了, so it is negative.") as server:
        message = call(
            by_name(model="scripted", base_url=server.url)["analyze_sentiment"], text="汤", field="餐厅"
        )
    assert "汤太咸了" in message.content
    assert json.loads(message.content)["polarity"] == "negative"
    assert "餐厅" in server.calls[0].question


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ({}, "text: Field required"),
        ({"text": ["a", "b"]}, "text: Input should be a valid string"),
        ({"text": "Fine.", "feild": "cars"}, "feild"),
        ({"text": "  "}, "blank"),
        ({"text": "a" * 100_001}, "limit is 100,000"),
    ],
)
def test_bad_arguments_come_back_as_a_short_tool_error(local, args, said):
    for tool in local.values():
        message = call(tool, **args)
        assert message.status == "error"
        assert said in message.content
        assert len(message.content) < 200


@pytest.mark.parametrize("options", [{"modle": "x"}, {"extractor": "nowhere"}, {"escalate": 0.5}])
def test_bad_options_are_refused_at_once(options):
    with pytest.raises(threeq.InputError, match=next(iter(options))):
        threeq.tools(**options)


def test_recall_gives_the_nearest_cases_and_says_when_it_cuts_one(local):
    same, long = local["recall_cases"].invoke({"text": CORRECTED})["cases"]
    assert (same["text"], same["decided_by"], same["truncated"]) == (CORRECTED, "person", False)
    assert (long["text"], long["truncated"]) == (LONG_CASE[:1000], True)
    assert len(local["recall_cases"].invoke({"text": CORRECTED, "k": 1})["cases"]) == 1
    assert call(local["recall_cases"], text=CORRECTED, k=0).status == "error"


def test_tools_use_a_memory_and_never_write_to_it(memory):
    def stored():
        return {file: file.read_bytes() for file in memory.rglob("*") if not file.name.endswith("-shm")}

    with ScriptedServer() as server:
        tools = by_name(model="scripted", base_url=server.url, memory=memory)
        CaseRecord(memory, read_only=True).snapshot()
        before = stored()
        assert tools["analyze_sentiment"].invoke(CORRECTED)["decided_by"] == "memory"
        assert tools["analyze_sentiment"].invoke("A good day.")["decided_by"] == "scripted"
        assert len(tools["recall_cases"].invoke("A good day.")["cases"]) == 2
    assert stored() == before


def test_a_missing_memory_is_refused_at_once_and_not_made(tmp_path):
    with pytest.raises(threeq.InputError, match="holds no memory"):
        threeq.tools(memory=tmp_path / "typo")
    assert not list(tmp_path.iterdir())


def test_quads_cost_no_llm_call():
    with ScriptedServer() as server:
        answer = by_name(model="scripted", base_url=server.url)["extract_quads"].invoke(TEXTS[1])
    assert isinstance(answer["quads"], list)
    assert server.calls == []


@pytest.mark.parametrize("outage", ["hangs", "fails"])
def test_a_dead_server_is_a_tool_error_and_the_next_call_tries_afresh(outage):
    back = threading.Event()

    def script(request):
        if outage == "hangs":
            back.wait(60)
        return by_keyword(request) if back.is_set() else Fault(503)

    with ScriptedServer(script) as server:
        tool = by_name(model="scripted", base_url=server.url, method="direct", timeout=2)["analyze_sentiment"]
        message = call(tool, text="A good day.")
        back.set()
        assert message.status == "error"
        assert "within 2 s" in message.content
        assert tool.invoke("A good day.")["polarity"] == "positive"


def test_a_stopped_server_is_named():
    with ScriptedServer() as server:
        tool = by_name(model="scripted", base_url=server.url)["analyze_sentiment"]
    message = call(tool, text="A good day.")
    assert message.status == "error"
    assert "cannot reach" in message.content


def test_an_unreadable_reply_is_an_error_and_never_a_label():
    tool = by_name(model=FakeListChatModel(responses=["Hard to say."]), timeout=30)["analyze_sentiment"]
    message = call(tool, text="A good day.")
    assert message.status == "error"
    assert "no polarity" in message.content


async def test_async_calls_overlap_and_keep_their_own_answers():
    together = threading.Barrier(4, timeout=30)

    def script(request):
        together.wait()
        return by_keyword(request)

    with ScriptedServer(script) as server:
        tool = by_name(model="scripted", base_url=server.url, method="direct")["analyze_sentiment"]
        answers = await asyncio.gather(*map(tool.ainvoke, ["good", "bad", "plain", "very good"]))
    assert [answer["polarity"] for answer in answers] == ["positive", "negative", "neutral", "positive"]


async def test_a_blocking_call_works_inside_an_event_loop(local):
    assert local["analyze_sentiment"].invoke(CORRECTED)["polarity"] == "positive"
