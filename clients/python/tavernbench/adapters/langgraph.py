# mypy: disable-error-code="import-not-found"
"""For LangGraph, which takes chat messages as they are."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from langchain_core.tools import StructuredTool
from langgraph.prebuilt import ToolRuntime

from .. import AgentTool


def as_tools(tools: Iterable[AgentTool]) -> list[Any]:
    """Returns the tools for create_agent or a ToolNode."""
    return [_as_tool(tool) for tool in tools]


def _as_tool(tool: AgentTool) -> StructuredTool:
    def invoke(runtime: ToolRuntime, **arguments: Any) -> str:
        return tool(arguments, runtime.state)

    async def ainvoke(runtime: ToolRuntime, **arguments: Any) -> str:
        return await tool.acall(arguments, runtime.state)

    return StructuredTool(
        name=tool.name, description=tool.description, args_schema=tool.parameters, func=invoke, coroutine=ainvoke
    )
