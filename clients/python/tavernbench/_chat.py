"""Writes a run's conversation as chat messages, as sdk/chat.ts does."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

Message = dict[str, Any]
"""A message in the shape of OpenAI's Chat Completions."""

_NOT_PARAMETERS = {"action", "content", "reasoning", "usage", "same_message", "cut_off", "source_index"}


def chat_messages(view: Mapping[str, Any]) -> list[Message]:
    """Providers refuse a history with an empty message, an invalid name or broken arguments, so those are repaired."""
    history = view.get("history", [])
    messages: list[Message] = [{"role": "system", "content": view["briefing"]["instructions"]}]
    # If a customer spoke first, their message opens the conversation in place of the observation.
    if not history or history[0]["actor"] != "user":
        opening = _visible_part(view.get("first_observation", view["observation"]))
        # The reply to a start has no history, so there the customer's first message is only in the observation.
        said = None if "history" in view else opening.get("message")
        messages.append({"role": "user", "content": said or _compact({"observation": opening})})

    open_calls: list[dict[str, Any]] | None = None
    for past in history:
        actor, request, ok = past["actor"], past["request"], past["response"]["ok"]
        content, speaks = request.get("content"), request.get("action") == "respond"
        text = content if isinstance(content, str) and content.strip() else None
        if actor == "agent" and not speaks:
            if open_calls is None or request.get("same_message") is not True:
                open_calls = []
                messages.append({"role": "assistant", "content": text, "tool_calls": open_calls})
            open_calls.append(_call_of(past))
            messages.append({"role": "tool", "tool_call_id": open_calls[-1]["id"], "content": result_text(past)})
            continue
        open_calls = None
        if actor == "agent":
            messages.append({"role": "assistant", "content": text or "(no reply)"})
            if not ok:
                messages.append({"role": "user", "content": result_text(past)})
        elif actor == "user" and speaks and ok:
            # The customer's own tool calls are in the history too, but the agent may see only their messages.
            messages.append({"role": "user", "content": text or "(no message)"})
    return messages


def result_text(past: Mapping[str, Any]) -> str:
    """What the agent reads after an action: the tool's exact output if there is one, or else the response as JSON."""
    response, observation = past["response"], _visible_part(past["observation"])
    output = (response["result"] if response["ok"] else response["failure"]["details"]).get("output")
    if isinstance(output, str):
        return output or "(no output)"
    if response["ok"]:
        return _compact({"result": response["result"], "observation": observation})

    code, message = response["failure"]["code"], response["failure"]["message"]
    # The lab's own message would name the `respond` action, which the model never wrote.
    if past["request"].get("action") == "respond" and code == "unknown_action":
        message = "There is no user to write to. Each reply must call a tool."
    return _compact({"error": {"code": code, "message": message}, "observation": observation})


def _call_of(past: Mapping[str, Any]) -> dict[str, Any]:
    request = past["request"]
    name, given = request.get("name"), request.get("arguments")
    if request.get("action") != "call_tool":
        name, given = request.get("action"), {key: each for key, each in request.items() if key not in _NOT_PARAMETERS}
    is_valid = isinstance(name, str) and re.fullmatch(r"[\w-]{1,64}", name, re.ASCII)
    return {
        # Mistral takes only ids of nine letters and digits.
        "id": f"c{past['action_sequence']:08}",
        "type": "function",
        "function": {"name": name if is_valid else "unknown", "arguments": _object_text(given)},
    }


def _object_text(given: object) -> str:
    try:
        parsed = json.loads(given) if isinstance(given, str) else given
        return _compact(parsed) if isinstance(parsed, dict) else "{}"
    except (ValueError, RecursionError):
        return "{}"


def _visible_part(observation: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in observation.items() if key not in ("schema_version", "run_status")}


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
