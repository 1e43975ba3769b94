from __future__ import annotations

from typing import Any


class TavernBenchError(Exception):
    """The base of every error that the client raises. None holds the key."""


class ConfigurationError(TavernBenchError):
    """The host, the key, a path or an argument cannot be right."""


class TransportError(TavernBenchError):
    """The lab gave no answer. A write may still have been applied."""


class ProtocolError(TavernBenchError):
    """Something answered, but not as the protocol says: a redirect, an HTML page, a wrong shape or a broken seal."""


class TypedError(TavernBenchError):
    """The lab refused the request. An action that the scenario refuses is not this: it is a receipt."""

    def __init__(self, status: int, failure: dict[str, Any]) -> None:
        super().__init__(status, failure)
        self.status = status
        self.failure = failure
        self.code: str = failure["code"]

    def __str__(self) -> str:
        return f"{self.failure['message']} ({self.code})"
