"""Answers the messages that clients/domains/hosts/messages.ts defines."""

from __future__ import annotations

import faulthandler
import gc
import signal
import traceback

from .channel import Channel
from .faults import Fault, user_traceback
from .folder import FolderDomain
from .tau2_domain import Tau2Domain

_OBJECTS_PER_COLLECTION = 500_000


def main() -> None:
    channel = Channel()
    faulthandler.enable()
    # The runner ends a process that hangs with this signal, to learn where it was.
    faulthandler.register(signal.SIGUSR2, chain=True)

    try:
        source = channel.receive()
        domain = Tau2Domain(source) if source["kind"] == "tau2" else FolderDomain(source)
        channel.send("loaded", **domain.describe())
    except BaseException as error:
        channel.send(
            "fault",
            message=str(error) if isinstance(error, Fault) else f"It failed as it was loaded.\n{user_traceback(error)}",
        )
        return
    # The collector would otherwise walk the whole database, and the copies that a scan makes, again and again.
    gc.freeze()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)

    while call := channel.receive():
        try:
            channel.send("result", result=domain.call(call))
        except Fault as fault:
            channel.send("fault", message=str(fault))
        except BaseException as error:
            summary = traceback.format_exception_only(type(error), error)[-1].splitlines()[0]
            channel.send("fault", message=f"raised {summary[:300]}\n{user_traceback(error)}")
