# pip install langchain langchain-openai langgraph
# tavernbench run --scenario retail --agent examples/langgraph_agent.py
from langchain.agents import create_agent

from tavernbench.adapters.langgraph import as_tools


async def agent(messages, tools):
    graph = create_agent("openai:gpt-4.1", as_tools(tools))
    return await graph.ainvoke({"messages": messages})
