"""Answers the messages that clients/domains/hosts/messages.ts defines."""

from __future__ import annotations

import faulthandler
import gc
import json
import os
import signal
import traceback
from typing import Any

from .faults import Fault, user_traceback
from .folder import FolderDomain
from .tau2_domain import Tau2Domain

_OBJECTS_PER_COLLECTION = 500_000


def main() -> None:
    # Node's IPC channel is a socket that carries a line of JSON for each message.
    channel = int(os.environ.pop("NODE_CHANNEL_FD"))
    os.set_blocking(channel, True)
    os.set_inheritable(channel, False)
    reader, writer = open(channel, "rb", closefd=False), open(channel, "wb", closefd=False)
    faulthandler.enable()
    # The runner ends a process that hangs with this signal, to learn where it was.
    faulthandler.register(signal.SIGUSR2, chain=True)

    def send(kind: str, **fields: Any) -> None:
        writer.write(json.dumps({"tavernbench": kind, **fields}).encode() + b"\n")
        writer.flush()

    try:
        source = json.loads(reader.readline())
        domain = Tau2Domain(source) if source["kind"] == "tau2" else FolderDomain(source)
        send("loaded", **domain.describe())
    except BaseException as error:
        send(
            "fault",
            message=str(error) if isinstance(error, Fault) else f"It failed as it was loaded.\n{user_traceback(error)}",
        )
        return
    # The collector would otherwise walk the whole database, and the copies that a scan makes, again and again.
    gc.freeze()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)

    for line in reader:
        call = json.loads(line)
        try:
            send("result", result=domain.call(call))
        except Fault as fault:
            send("fault", message=str(fault))
        except BaseException as error:
            summary = traceback.format_exception_only(type(error), error)[-1].splitlines()[0]
            send("fault", message=f"raised {summary[:300]}\n{user_traceback(error)}")
