"""Reads what an agent's function returns. It goes by the fields that it finds, so that no framework is imported."""

from __future__ import annotations

import inspect
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

_USAGE_NAMES = {
    "input_tokens": ("input_tokens", "prompt_tokens"),
    "output_tokens": ("output_tokens", "completion_tokens"),
    "cost_microusd": ("cost_microusd",),
}


class Reply(NamedTuple):
    text: str
    calls: list[tuple[str, Any]]
    """The name and the arguments of each call that the function left for us to make."""
    usage: Counter[str]


def read_reply(result: object) -> Reply:
    if isinstance(result, str):
        return Reply(result, [], Counter())
    message = _message_in(result)
    calls = [_read_call(call) for call in _field(message, "tool_calls") or []]
    content = _field(message, "content")
    if isinstance(content, list):
        calls = calls or [_read_call(part) for part in content if _field(part, "type") == "tool_use"]
        content = "".join(_text_of(part) for part in content)
    is_empty_message = content is None and (calls or _field(message, "role") == "assistant")
    if not isinstance(content, str) and not is_empty_message:
        raise _not_a_reply(f"a value of type {type(result).__name__}, which cannot be read as a reply")
    if _field(message, "role") == "user" or _field(message, "type") == "human":
        raise _not_a_reply("the customer's own message")
    return Reply(content or "", calls, read_usage(result))


def read_usage(source: object) -> Counter[str]:
    """Takes counts of tokens, or a result or a context that has them. A count of 0 is a framework's "unknown"."""
    if isinstance(messages := _field(source, "messages"), list) and not _has(source, "usage"):
        # A LangGraph state that has a checkpointer also holds the earlier turns, which have been counted.
        start = max((index for index, each in enumerate(messages) if _field(each, "type") == "human"), default=0)
        return sum((read_usage(message) for message in messages[start:]), Counter())
    holder = _field(source, "context_wrapper") or source
    counts = _field(holder, "usage") or _field(holder, "usage_metadata") or source
    # In Pydantic AI 1, `usage` is a method.
    counts = counts() if inspect.ismethod(counts) else counts
    found = ((ours, _field(counts, name)) for ours, names in _USAGE_NAMES.items() for name in names)
    return Counter({ours: count for ours, count in found if isinstance(count, int) and count > 0})


def _not_a_reply(what: str) -> TypeError:
    return TypeError(
        f"The agent's function returned {what}. Return a string, one assistant's message, a framework's result whose "
        "output is text, or None to give up."
    )


def _message_in(result: object) -> object:
    if _field(result, "object") == "response":  # This is a reply of OpenAI's Responses API.
        items = _field(result, "output") or []
        return {
            "content": [part for item in items for part in _field(item, "content") or []],
            "tool_calls": [item for item in items if _field(item, "type") == "function_call"],
        }
    if choices := _field(result, "choices"):
        return _field(choices[0], "message")
    # The OpenAI Agents SDK has the first of these, and Pydantic AI the second.
    for name in ("final_output", "output"):
        if isinstance(text := _field(result, name), str):
            return {"content": text}
    messages = _field(result, "messages")
    return messages[-1] if isinstance(messages, list) and messages else result


def _read_call(call: object) -> tuple[str, Any]:
    call = _field(call, "function") or call
    given = (_field(call, name) for name in ("arguments", "args", "input") if _has(call, name))
    return str(_field(call, "name") or ""), next(given, None)


def _text_of(part: object) -> str:
    if isinstance(part, str):
        return part
    return str(_field(part, "text")) if _field(part, "type") in ("text", "output_text") else ""


def _field(holder: object, name: str) -> Any:
    return holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)


def _has(holder: object, name: str) -> bool:
    return _field(holder, name) is not None
