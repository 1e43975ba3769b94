from __future__ import annotations

import json
import os
from typing import Any


class Channel:
    """Node's IPC channel, which is a socket that carries a line of JSON for each message."""

    def __init__(self) -> None:
        descriptor = int(os.environ.pop("NODE_CHANNEL_FD"))
        os.set_blocking(descriptor, True)
        os.set_inheritable(descriptor, False)
        self._reader, self._writer = open(descriptor, "rb", closefd=False), open(descriptor, "wb", closefd=False)

    def send(self, kind: str, **fields: Any) -> None:
        self._writer.write(json.dumps({"tavernbench": kind, **fields}).encode() + b"\n")
        self._writer.flush()

    def receive(self) -> Any:
        """Returns None once the other end has gone."""
        return json.loads(self._reader.readline() or "null")
