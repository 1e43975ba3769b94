from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, overload

_Function = TypeVar("_Function", bound=Callable[..., Any])


class ToolError(Exception):
    """Refuses a call. The agent reads the message, and whatever the tool had changed is rolled back."""


class Mark(NamedTuple):
    function: Callable[..., Any]
    write: bool


MARK_ATTRIBUTE = "__tavernbench_tool__"
# A second definition of a name replaces the first in its module, so only this list shows that there were two.
MARKS: list[Mark] = []


@overload
def tool(function: _Function, /) -> _Function: ...
@overload
def tool(*, write: bool = False) -> Callable[[_Function], _Function]: ...
def tool(function: Any = None, /, *, write: bool = False) -> Any:
    """Marks a function as one of a domain's tools, and returns it unchanged.

    Its first parameter is the database, and the agent gives the others. Its signature and docstring are what the agent
    is told. Only a tool with `write=True` may change the database.
    """

    def mark(function: _Function) -> _Function:
        if not callable(function):
            raise TypeError("Write @tool or @tool(write=True) above a function.")
        MARKS.append(Mark(function, bool(write)))
        setattr(function, MARK_ATTRIBUTE, MARKS[-1])
        return function

    return mark if function is None else mark(function)
