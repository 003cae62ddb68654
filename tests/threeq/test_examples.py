"""The files in examples/ run as they stand. The agent's model is scripted, so this shows plumbing only."""

import json
import os
import runpy
import sysconfig
from pathlib import Path

from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from mcp import Client, StdioServerParameters

from threeq.core import POLARITIES

EXAMPLES = Path(__file__).parents[2] / "examples"


class CallsEveryTool(GenericFakeChatModel):
    """Calls all its tools at once on the user's message, then repeats what they said."""

    names: list[str] = []  # noqa: RUF012

    def bind_tools(self, tools, **options):
        return self.model_copy(update={"names": [tool.name for tool in tools]})

    def _generate(self, messages, *args, **kwargs):
        answers = {
            message.name: json.loads(message.content) for message in messages if message.type == "tool"
        }
        calls = [{"name": name, "id": name, "args": {"text": messages[-1].text}} for name in self.names]
        reply = AIMessage(json.dumps(answers)) if answers else AIMessage("", tool_calls=calls)
        return ChatResult(generations=[ChatGeneration(message=reply)])


def test_the_agent_gets_answers_from_both_tools():
    triage = runpy.run_path(EXAMPLES / "agent.py")["triage"]
    answers = json.loads(triage(CallsEveryTool(messages=iter([])), "The lid is flimsy."))
    assert answers["analyze_sentiment"]["polarity"] in POLARITIES
    assert isinstance(answers["extract_quads"]["quads"], list)


def test_the_dataframe_gets_a_polarity_for_each_text():
    names = runpy.run_path(str(EXAMPLES / "dataframe.py"))
    assert names["reviews"]["polarity"].isin(POLARITIES).tolist() == [True, True, True, False]
    assert len(names["opinions"]) == sum(len(result.quads) for result in names["results"][:3])


async def test_the_client_configuration_starts_the_server():
    entry = json.loads((EXAMPLES / "mcp_client.json").read_text())["mcpServers"]["threeq"]
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    async with Client(StdioServerParameters(**entry, env=os.environ | {"PATH": path})) as client:
        listed = await client.list_tools()
    assert [tool.name for tool in listed.tools] == ["analyze_sentiment", "extract_quads"]
