from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ._chat import Message, chat_messages


@dataclass(frozen=True)
class Run:
    """A run as it stood when it was started or attached to. Each receipt has the newer observation."""

    id: str
    status: str
    observation: dict[str, Any] = field(repr=False)
    reset_proof: dict[str, Any] = field(repr=False)
    briefing: dict[str, Any] = field(repr=False)
    history: list[dict[str, Any]] = field(repr=False)
    raw: dict[str, Any] = field(repr=False)
    """The lab's whole reply."""

    @property
    def messages(self) -> list[Message]:
        """The conversation as Chat Completions messages, starting with the instructions as the system message."""
        return chat_messages(self.raw)

    @classmethod
    def from_reply(cls, reply: dict[str, Any]) -> Run:
        return cls(
            id=reply["run"]["id"],
            status=reply["run"]["status"],
            observation=reply["observation"],
            reset_proof=reply["reset_proof"],
            briefing=reply.get("briefing", {}),
            history=reply.get("history", []),
            raw=reply,
        )
