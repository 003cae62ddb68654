"""`threeq mcp` through the real MCP client."""

import asyncio
import json
import os
import subprocess
import sys

import pytest
from mcp import Client, MCPError, StdioServerParameters
from scripted_server import Fault, ScriptedServer, by_keyword

from threeq.mcp_server import mcp_server
from threeq.memory import Case, CaseRecord
from threeq.settings import Settings

COMMAND = [sys.executable, "-m", "threeq", "mcp"]
TEXT = "😀这家café的拿铁很香, but the soup was cold."


def connect(*options):
    return Client(
        StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], *options], env=dict(os.environ))
    )


async def test_a_session_with_the_local_models_and_a_memory(tmp_path):
    CaseRecord(tmp_path).add([Case(text="null", polarity="negative")])
    async with connect("--memory", str(tmp_path)) as client:
        tools = (await client.list_tools()).tools
        assert {tool.name: list(tool.input_schema["properties"]) for tool in tools} == {
            "analyze_sentiment": ["text", "field"],
            "extract_quads": ["text", "field"],
            "recall_cases": ["text", "k"],
        }
        results = await asyncio.gather(*(client.call_tool(tool.name, {"text": TEXT}) for tool in tools))
        corrected = await client.call_tool("analyze_sentiment", {"text": "null"})

    for tool, result in zip(tools, results, strict=True):
        assert tool.annotations.read_only_hint
        assert result.structured_content.keys() == tool.output_schema["properties"].keys()
        assert json.loads(result.content[0].text) == result.structured_content
    sentiment, quads, cases = (result.structured_content for result in results)
    assert sentiment["decided_by"] == "embedded"
    for span in (quad[key] for quad in quads["quads"] for key in ("aspect", "opinion")):
        assert span is None or TEXT[span["start"] : span["end"]] == span["text"]
    assert [case["text"] for case in cases["cases"]] == ["null"]
    assert corrected.structured_content["decided_by"] == "memory"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (None, "text: Field required"),
        ({"text": ["a", "b"]}, "text: Input should be a valid string"),
        ({"text": "Fine.", "feild": "cars"}, "feild"),
        ({"text": " "}, "the text is blank"),
    ],
)
async def test_bad_arguments_come_back_as_one_line(arguments, said):
    async with Client(mcp_server(Settings())) as client:
        result = await client.call_tool("extract_quads", arguments)
    [line] = result.content[0].text.splitlines()
    assert result.is_error and line.startswith("Error: ") and said in line


async def test_an_unknown_tool_gets_the_names_of_the_others():
    async with Client(mcp_server(Settings())) as client:
        with pytest.raises(MCPError, match="analyze_sentiment, extract_quads"):
            await client.call_tool("analyse", {"text": "Fine."})


async def test_the_server_outlives_a_fault_of_its_llm():
    with ScriptedServer(lambda call: Fault(401) if call.number == 1 else by_keyword(call)) as server:
        async with Client(mcp_server(Settings(model="scripted", base_url=server.url))) as client:
            refused = await client.call_tool("analyze_sentiment", {"text": "A good day."})
            answered = await client.call_tool("analyze_sentiment", {"text": "A good day."})
    assert refused.is_error and "refused access" in refused.content[0].text
    assert answered.structured_content["polarity"] == "positive"
    assert answered.structured_content["how"]


def test_standard_output_holds_only_the_protocol_and_the_server_ends_with_its_input():
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "extract_quads", "arguments": {"text": TEXT}}},
    ]
    with subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        for message in messages:
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            server.stdin.flush()
            if "id" in message:
                reply = json.loads(server.stdout.readline())
                assert reply["id"] == message["id"]
        rest, _ = server.communicate(timeout=60)
    assert list(reply["result"]["structuredContent"]) == ["quads"]
    assert (rest, server.returncode) == (b"", 0)


def test_a_mistyped_memory_stops_the_server_at_its_start(tmp_path):
    done = subprocess.run([*COMMAND, "--memory", tmp_path / "typo"], input="", capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert "holds no memory" in done.stderr
