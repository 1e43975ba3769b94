"""Plays one run with a user's agent, by the messages that clients/agents/own/module.ts defines."""

from __future__ import annotations

import inspect
import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .._outages import OUTAGE_EXIT_CODE, is_outage
from ..agent import AgentFunction, Turns, event_loop
from .channel import Channel
from .faults import Fault, user_traceback
from .folder import import_file
from .tau2_agent import Tau2Agent


def main() -> None:
    channel, source = Channel(), json.loads(sys.argv.pop())
    # The user's top level may already need the loop.
    event_loop()
    try:
        if source["kind"] == "tau2":
            with Tau2Agent(source) as agent:
                _play(channel, agent, agent.file)
        else:
            _play(channel, _load_function(Path(source["file"])), source["file"])
    except Fault as fault:
        sys.exit(str(fault))
    except Exception as error:
        print(user_traceback(error), file=sys.stderr)
        sys.exit(OUTAGE_EXIT_CODE if is_outage(error) else 1)


def _play(channel: Channel, function: AgentFunction, file: str) -> None:
    channel.send("loaded", file=file)
    link = _RunnerLink(channel)
    if link.receive():
        Turns(link, link.view()["briefing"]).play(function)
    if link.is_active:
        channel.send("action", action=None)


def _load_function(file: Path) -> AgentFunction:
    function: Any = getattr(import_file(file)[0], "agent", None)
    try:
        inspect.signature(function).bind([], [])
    except (TypeError, ValueError):
        raise Fault("It must define a function with this name and form: def agent(messages, tools)") from None
    checked: AgentFunction = function
    return checked


class _RunnerLink:
    def __init__(self, channel: Channel) -> None:
        self.is_active = True
        self._channel = channel
        self._view: dict[str, Any] = {"history": []}

    def view(self) -> Mapping[str, Any]:
        return self._view

    def act(self, action: dict[str, Any]) -> Mapping[str, Any] | None:
        position = len(self._view["history"])
        self._channel.send("action", action=action)
        return self._view["history"][position] if self.receive() else None

    def receive(self) -> bool:
        """Waits for the next view, and returns whether the run goes on."""
        news = self._channel.receive()
        self.is_active = news is not None and "history" in news
        if self.is_active:
            self._view = {**news, "history": self._view["history"] + news["history"]}
        return self.is_active
