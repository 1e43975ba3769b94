"""Makes an agent's function of a class that was written for τ²-bench."""

from __future__ import annotations

import importlib
import inspect
import json
import keyword
import os
import sys
from typing import Any

from .._chat import Message
from ..agent import AgentTool
from .faults import Fault
from .tau2_domain import import_registry


class Tau2Agent:
    """Calls the class as τ²-bench's orchestrator does: one instance and one state, for one message at a time."""

    def __init__(self, source: dict[str, Any]) -> None:
        import_registry()
        self._types = importlib.import_module("tau2.data_model.message")
        sys.path.insert(1, os.getcwd())
        module = importlib.import_module(source["module"])
        self.file = str(module.__file__)
        self._class: Any = vars(module).get(source["name"], object)
        if not hasattr(self._class, "generate_next_message"):
            raise Fault(f"{source['module']} has no class {source['name']} with a generate_next_message method.")
        self._options = source["options"]
        try:
            inspect.signature(self._class).bind(tools=[], domain_policy="", **self._options)
        except TypeError as error:
            given = "tools and domain_policy, and with --model also llm and llm_args"
            raise Fault(f"{source['name']} cannot be made: {error}. It is given {given}.") from None
        self._agent: Any = None
        self._state: Any = None
        self._call_ids: list[str] = []

    def __enter__(self) -> Tau2Agent:
        return self

    def __exit__(self, *_exception: object) -> None:
        if hasattr(self._agent, "stop"):
            self._agent.stop(None, self._state)

    def __call__(self, messages: list[Message], tools: list[AgentTool]) -> object:
        start = len(messages) - 1
        while messages[start]["role"] == messages[start - 1]["role"] == "tool":
            start -= 1
        news = [self._convert(message) for message in messages[start:]]
        if self._agent is None:
            self._begin(messages[:start], tools)
        # The class knows its calls by the ids that it gave them.
        for result, call_id in zip(news, self._call_ids):
            result.id = call_id

        incoming = self._types.MultiToolMessage(role="tool", tool_messages=news) if len(news) > 1 else news[0]
        reply, self._state = self._agent.generate_next_message(incoming, self._state)
        self._call_ids = [call.id for call in reply.tool_calls or []]
        usage = {**(reply.usage or {}), "cost_microusd": round((reply.cost or 0) * 1e6)}
        return {"role": "assistant", "content": reply.content, "tool_calls": reply.tool_calls, "usage": usage}

    def _begin(self, messages: list[Message], tools: list[AgentTool]) -> None:
        instructions, history = messages[0]["content"], [self._convert(message) for message in messages[1:]]
        if "<conversation_so_far>" not in instructions:
            greeting = importlib.import_module("tau2.orchestrator.orchestrator").DEFAULT_FIRST_AGENT_MESSAGE
            history.insert(0, greeting.model_copy())
        self._agent = self._class(
            tools=[_as_tau2_tool(tool) for tool in tools], domain_policy=_policy_in(instructions), **self._options
        )
        self._state = self._agent.get_init_state(message_history=history)

    def _convert(self, message: Message) -> Any:
        role, content = message["role"], message["content"]
        if role == "user":
            return self._types.UserMessage(role=role, content=content)
        if role == "tool":
            error = content.startswith("Error")
            return self._types.ToolMessage(role=role, id=message["tool_call_id"], content=content, error=error)
        calls = [
            self._types.ToolCall(
                id=call["id"], name=call["function"]["name"], arguments=json.loads(call["function"]["arguments"])
            )
            for call in message.get("tool_calls", [])
        ]
        return self._types.AssistantMessage(role=role, content=content, tool_calls=calls or None)


def _policy_in(instructions: str) -> str:
    """The class writes its own prompt around the policy, so ours is taken off. What was added after it stays."""
    _, opening, rest = instructions.partition("\n<policy>\n")
    return rest.replace("\n</policy>", "", 1) if opening and instructions.startswith("<instructions>") else instructions


def _as_tau2_tool(tool: AgentTool) -> Any:
    def function(**arguments: Any) -> str:
        return tool(arguments)

    # τ²-bench describes a tool by its function's signature, but the model gets the run's exact schema.
    required, parameter = tool.parameters.get("required", []), inspect.Parameter
    parameters = [
        parameter(name, parameter.KEYWORD_ONLY, default=parameter.empty if name in required else None)
        for name in tool.parameters.get("properties", {})
        if name.isidentifier() and not keyword.iskeyword(name) and not name.startswith("_")
    ]
    function.__name__, function.__doc__ = tool.name, tool.description
    vars(function)["__signature__"] = inspect.Signature(parameters)

    class RunTool(importlib.import_module("tau2.environment.tool").Tool):  # type: ignore[misc]
        @property
        def openai_schema(self) -> dict[str, Any]:
            return tool.schema

    return RunTool(function)
