# pip install openai-agents
# tavernbench run --scenario retail --agent examples/openai_agents_sdk.py
from agents import Agent, Runner

from tavernbench.adapters.openai_agents import as_input, as_tools


async def agent(messages, tools):
    support = Agent(name="Support", model="gpt-4.1", tools=as_tools(tools))
    return await Runner.run(support, as_input(messages), max_turns=200)
