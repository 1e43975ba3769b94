from __future__ import annotations

from typing import Any


class TavernBenchError(Exception):
    """The base of every error that the client raises. No error's message holds the API key."""

    is_outage = False
    """Whether the lab or the network is at fault, and not the caller."""


class ConfigurationError(TavernBenchError):
    """The host, the key, a path or an argument is invalid."""


class TransportError(TavernBenchError):
    """The lab gave no answer. A write may still have been applied."""

    is_outage = True


class ProtocolError(TavernBenchError):
    """Something answered, but not as the protocol says: a redirect, an HTML page, a wrong shape or a broken seal."""

    is_outage = True


class TypedError(TavernBenchError):
    """The lab refused the request. An action that the scenario refuses returns a receipt instead of raising this."""

    def __init__(self, status: int, failure: dict[str, Any], request_id: str | None = None) -> None:
        super().__init__(status, failure)
        self.status = status
        self.failure = failure
        self.request_id = request_id
        self.code: str = failure["code"]
        self.is_outage = status == 429 or status >= 500

    def __str__(self) -> str:
        return f"{self.failure['message']} ({self.code})"
