# mypy: disable-error-code="import-not-found"
"""For the OpenAI Agents SDK."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from agents import FunctionTool

from .. import AgentTool, Message


def as_tools(tools: Iterable[AgentTool]) -> list[Any]:
    """Returns the `tools` of an Agent."""
    return [_as_tool(tool) for tool in tools]


def as_input(messages: Iterable[Message]) -> list[Any]:
    """Returns the `input` of Runner.run."""
    items: list[Any] = []
    for message in messages:
        role, content = message["role"], message["content"]
        if role == "tool":
            items.append({"type": "function_call_output", "call_id": message["tool_call_id"], "output": content})
        elif content:
            items.append({"role": role, "content": content})
        for call in message.get("tool_calls", []):
            items.append({"type": "function_call", "call_id": call["id"], **call["function"]})
    return items


def _as_tool(tool: AgentTool) -> FunctionTool:
    async def invoke(context: Any, arguments: str) -> str:
        return await tool.acall(arguments or "{}", context.usage)

    # A strict schema would make every optional argument a required one.
    return FunctionTool(tool.name, tool.description, tool.parameters, invoke, strict_json_schema=False)
