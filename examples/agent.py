"""A LangChain agent that uses threeq to work out what a customer is unhappy about.

python examples/agent.py openai:NAME "Lovely screen, but this is my third charger this month."
"""

import sys

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel

import threeq

INSTRUCTIONS = (
    "You sort customer messages for a support team. Use the tools to find how the customer feels and about "
    "what. Then say in two sentences what the team should do, quoting only words that the tools returned."
)


def triage(model: str | BaseChatModel, message: str) -> str:
    agent = create_agent(model, tools=threeq.tools(), system_prompt=INSTRUCTIONS)
    state = agent.invoke({"messages": [{"role": "user", "content": message}]})
    return state["messages"][-1].text


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    print(triage(*sys.argv[1:]))
