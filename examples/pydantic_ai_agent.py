# pip install "pydantic-ai-slim[openai]"
# tavernbench run --scenario retail --agent examples/pydantic_ai_agent.py
from pydantic_ai import Agent, UsageLimits

from tavernbench.adapters.pydantic_ai import as_history, as_tools


async def agent(messages, tools):
    support = Agent("openai-chat:gpt-4.1", tools=as_tools(tools))
    return await support.run(message_history=as_history(messages), usage_limits=UsageLimits(request_limit=200))
