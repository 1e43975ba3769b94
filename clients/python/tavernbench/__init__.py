"""The Python client for TavernBench. It needs only the standard library."""

from ._tool import ToolError, tool
from ._version import __version__
from .client import Client
from .errors import ConfigurationError, ProtocolError, TavernBenchError, TransportError, TypedError
from .run import Run
from .seal import canonical_trace_sha256, verify_evidence

__all__ = [
    "Client",
    "ConfigurationError",
    "ProtocolError",
    "Run",
    "TavernBenchError",
    "ToolError",
    "TransportError",
    "TypedError",
    "__version__",
    "canonical_trace_sha256",
    "tool",
    "verify_evidence",
]
