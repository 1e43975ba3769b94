# mypy: disable-error-code="import-not-found"
"""For Pydantic AI."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from pydantic_ai import Tool
from pydantic_ai.messages import (
    ModelRequest,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

from .. import AgentTool, Message


def as_tools(tools: Iterable[AgentTool]) -> list[Any]:
    """Returns the `tools` of an Agent."""
    return [_as_tool(tool) for tool in tools]


def as_history(messages: Iterable[Message]) -> list[Any]:
    """Returns the `message_history` of Agent.run, which then needs no prompt."""
    history: list[Any] = []
    tool_names: dict[str, str] = {}
    for message in messages:
        role, content = message["role"], message["content"]
        if role == "assistant":
            parts: list[Any] = [TextPart(content)] if content else []
            for call in message.get("tool_calls", []):
                tool_names[call["id"]] = call["function"]["name"]
                parts.append(ToolCallPart(call["function"]["name"], call["function"]["arguments"], call["id"]))
            history.append(ModelResponse(parts))
            continue
        if role == "tool":
            part: Any = ToolReturnPart(tool_names[message["tool_call_id"]], content, message["tool_call_id"])
        else:
            part = SystemPromptPart(content) if role == "system" else UserPromptPart(content)
        earlier = history.pop().parts if history and isinstance(history[-1], ModelRequest) else []
        history.append(ModelRequest([*earlier, part]))
    return history


def _as_tool(tool: AgentTool) -> Any:
    async def invoke(context: Any, /, **arguments: Any) -> str:
        return await tool.acall(arguments, context.usage)

    return Tool.from_schema(invoke, tool.name, tool.description, tool.parameters, takes_ctx=True)
