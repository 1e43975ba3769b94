from __future__ import annotations

import os
import traceback

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep


class Fault(Exception):
    """A mistake in the user's code that the message explains in full, with no need for a traceback."""


def user_traceback(error: BaseException) -> str:
    """Formats an error and its causes without the frames that led from this package to the user's code."""
    report = traceback.TracebackException.from_exception(error)
    link: traceback.TracebackException | None = report
    while link:
        link.stack[:] = [frame for frame in link.stack if not _is_machinery(frame.filename)]
        link = link.__cause__ or link.__context__
    return "".join(report.format()).rstrip()


def _is_machinery(file: str) -> bool:
    return file.startswith((_PACKAGE, "<frozen importlib")) or file.endswith(os.path.join("asyncio", "base_events.py"))
