"""The Python client for TavernBench. It needs only the standard library."""

from ._chat import Message
from ._outages import is_outage
from ._tool import ToolError, tool
from ._version import __version__
from .agent import AgentTool, RunEnded
from .client import Client
from .errors import ConfigurationError, ProtocolError, TavernBenchError, TransportError, TypedError
from .run import Run
from .seal import canonical_trace_sha256, verify_evidence

__all__ = [
    "AgentTool",
    "Client",
    "ConfigurationError",
    "Message",
    "ProtocolError",
    "Run",
    "RunEnded",
    "TavernBenchError",
    "ToolError",
    "TransportError",
    "TypedError",
    "__version__",
    "canonical_trace_sha256",
    "is_outage",
    "tool",
    "verify_evidence",
]
