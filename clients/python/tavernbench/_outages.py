from __future__ import annotations

import traceback

from .errors import TavernBenchError

OUTAGE_EXIT_CODE = 75

# These classes are from the standard library, httpx, requests, aiohttp, botocore and the providers' own clients.
_NO_REPLY = {
    "APIConnectionError",
    "ClientConnectionError",
    "ConnectError",
    "ConnectTimeout",
    "ConnectionError",
    "IncompleteRead",
    "NetworkError",
    "ReadTimeout",
    "ReadTimeoutError",
    "RemoteProtocolError",
    "gaierror",
}
_BUGS = (ArithmeticError, AssertionError, AttributeError, ImportError, LookupError, NameError, TypeError)
_MAX_DEPTH = 16


def is_outage(error: BaseException) -> bool:
    """Whether an error, or one that caused it, is an HTTP 408, 429 or 5xx, or a connection that failed."""
    return _is_outage(error, _MAX_DEPTH)


def _is_outage(error: BaseException | None, depth: int) -> bool:
    if error is None or depth == 0:
        return False
    if isinstance(error, TavernBenchError):
        return error.is_outage
    if (status := _status_of(error)) is not None:
        return status in (408, 429) or status >= 500
    if any(kind.__name__ in _NO_REPLY for kind in type(error).__mro__) or _is_socket_timeout(error):
        return True
    if isinstance(group := getattr(error, "exceptions", None), tuple) and group:
        return all(_is_outage(each, depth - 1) for each in group)
    # A bug in the code that handles an outage has that outage as its context, and is still a bug.
    context = None if error.__suppress_context__ or isinstance(error, _BUGS) else error.__context__
    return _is_outage(error.__cause__ or context, depth - 1)


def _status_of(error: BaseException) -> int | None:
    response = getattr(error, "response", None)
    found = [getattr(holder, name, None) for holder in (error, response) for name in ("status_code", "status", "code")]
    if isinstance(response, dict):
        found.append(response.get("ResponseMetadata", {}).get("HTTPStatusCode"))
    return next((status for status in found if isinstance(status, int) and 400 <= status < 600), None)


def _is_socket_timeout(error: BaseException) -> bool:
    """A TimeoutError from anywhere else may be the agent's own deadline."""
    modules = [frame.f_globals.get("__name__") for frame, _ in traceback.walk_tb(error.__traceback__)]
    return type(error).__name__ in ("TimeoutError", "timeout") and modules[-1:] in (["socket"], ["ssl"])
