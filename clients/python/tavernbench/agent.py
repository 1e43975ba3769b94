"""Plays a run with one function from the conversation and the tools to a reply."""

from __future__ import annotations

import asyncio
import inspect
import json
import threading
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Protocol, Union

from ._chat import Message, chat_messages, result_text
from ._replies import read_reply, read_usage
from .errors import TavernBenchError

Arguments = Union[Mapping[str, Any], str, None]


class RunEnded(BaseException):
    """Raised by a tool when the run is over. It is not an Exception, since frameworks hand those back to the model."""


class AgentTool:
    """One of a run's tools. It returns the text that the model should read, also when the call is refused.

    Give the arguments as keywords, as a dict, or as JSON text. `usage` is what the function has used so far in this
    turn. It is recorded with the call, so that it is not lost if the run ends before the function returns.
    """

    def __init__(self, spec: Mapping[str, Any], turns: Turns) -> None:
        self.name: str = spec["name"]
        self.description: str = spec["description"]
        self.parameters: dict[str, Any] = spec["parameters"]
        self.__name__, self.__doc__ = self.name, self.description
        self._turns = turns

    @property
    def schema(self) -> dict[str, Any]:
        """The tool as an item of `tools` in a Chat Completions request."""
        function = {"name": self.name, "description": self.description, "parameters": self.parameters}
        return {"type": "function", "function": function}

    def __call__(self, arguments: Arguments = None, usage: object = None, /, **keywords: Any) -> str:
        return self._submit(arguments, usage, keywords).result()

    async def acall(self, arguments: Arguments = None, usage: object = None, /, **keywords: Any) -> str:
        try:
            return await asyncio.wrap_future(self._submit(arguments, usage, keywords))
        except RunEnded:
            if self._turns.is_async:
                # The function is being cancelled, and a framework would log any other error as a tool's crash.
                raise asyncio.CancelledError from None
            raise

    def __repr__(self) -> str:
        return f"AgentTool({self.name!r})"

    def _submit(self, arguments: Arguments, usage: object, keywords: dict[str, Any]) -> Future[str]:
        if arguments is not None and keywords:
            raise TypeError(f"Give the arguments of {self.name} as keywords or as one value, and not as both.")
        return self._turns.call(self.name, keywords or arguments, read_usage(usage))


AgentFunction = Callable[[list[Message], list[AgentTool]], object]


class Link(Protocol):
    """The way to a run: through the lab's API, or through the runner that started this process."""

    def view(self) -> Mapping[str, Any]:
        """Returns the run as it stands now, with its briefing and history."""

    def act(self, action: dict[str, Any]) -> Mapping[str, Any] | None:
        """Returns the action's `request`, `response` and `observation`, or None if the run has ended."""


class Turns:
    """The agent's side of one run."""

    def __init__(self, link: Link, briefing: Mapping[str, Any]) -> None:
        self.tools = [AgentTool(spec, self) for spec in briefing["tools"]]
        self._link = link
        # With one worker, parallel calls reach the run in the order that they were made, and none follows its end.
        self._queue = ThreadPoolExecutor(max_workers=1)
        self._recorded: Counter[str] = Counter()
        self._is_playing = False
        self._is_over = False
        self._lab_error: TavernBenchError | None = None
        self._task: asyncio.Future[object] | None = None

    @property
    def is_async(self) -> bool:
        return self._task is not None

    def play(self, function: AgentFunction) -> None:
        """Returns when the run ends or the function gives up. Raises what the function raised before then."""
        self._is_playing = True
        try:
            while (result := self._ask(function)) is not None:
                self._send(result)
        except BaseException as error:
            # A framework may have wrapped RunEnded in an error of its own.
            if not self._is_over or isinstance(error, KeyboardInterrupt):
                raise
        finally:
            self._is_over = True
            self._queue.shutdown(cancel_futures=True)
        if self._lab_error:
            raise self._lab_error

    def call(self, name: str, arguments: Arguments, usage: Counter[str], **fields: Any) -> Future[str]:
        text = arguments if isinstance(arguments, str) else json.dumps(dict(arguments or {}), ensure_ascii=False)
        return self._enqueue({"action": "call_tool", "name": name, "arguments": text, **fields}, usage)

    def _ask(self, function: AgentFunction) -> object:
        self._recorded = Counter()
        result = function(chat_messages(self._link.view()), list(self.tools))
        return event_loop().run_until_complete(self._wait_for(result)) if inspect.isawaitable(result) else result

    async def _wait_for(self, result: Awaitable[object]) -> object:
        self._task = asyncio.ensure_future(result)
        return await self._task

    def _send(self, result: object) -> None:
        text, calls, usage = read_reply(result)
        if not calls:
            self._enqueue({"action": "respond", "content": text}, usage).result()
        for index, (name, arguments) in enumerate(calls):
            fields = {"same_message": True} if index else {"content": text} if text else {}
            self.call(name, arguments, usage, **fields).result()

    def _enqueue(self, action: dict[str, Any], usage: Counter[str]) -> Future[str]:
        if self._is_over:
            raise RunEnded
        return self._queue.submit(self._act, action, usage)

    def _act(self, action: dict[str, Any], usage: Counter[str]) -> str:
        if self._is_over:
            raise RunEnded
        if unrecorded := usage - self._recorded:
            action["usage"] = dict(unrecorded)
            self._recorded |= usage
        elif usage and action["action"] == "call_tool":
            # The model has not been asked again since the last call, so both came from one message.
            action["same_message"] = True
        try:
            if past := self._link.act(action):
                return result_text(past)
        except TavernBenchError as error:
            if not self._is_playing:
                raise
            # A framework would hand this to the model as the tool's result, so `play` raises it.
            self._lab_error = error
        self._is_over = True
        if self._task and not self._task.done():
            # This stops a loop that catches even RunEnded, as asyncio.gather(return_exceptions=True) does.
            self._task.get_loop().call_soon_threadsafe(self._task.cancel)
        raise RunEnded


_THREAD = threading.local()


def event_loop() -> asyncio.AbstractEventLoop:
    """A thread keeps one loop for all its turns and runs, since an async client is tied to the first that it meets."""
    if not hasattr(_THREAD, "loop"):
        _THREAD.loop = asyncio.new_event_loop()
        asyncio.set_event_loop(_THREAD.loop)
    loop: asyncio.AbstractEventLoop = _THREAD.loop
    return loop
