from __future__ import annotations

import http.client
import ipaddress
import json
import math
import random
import re
import secrets
import time
import urllib.request
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from ._shapes import FAILURE, Shape, find_mismatch
from ._version import __version__
from .errors import ConfigurationError, ProtocolError, TavernBenchError, TransportError, TypedError

KEY = re.compile(r"tb_[0-9a-f]{32}")
_FIRST_BACKOFF_SECONDS = 0.25
_LONGEST_WAIT_SECONDS = 60
# The total wait on rate limits and quotas is long enough for abandoned runs to time out and free their places.
_RATE_LIMIT_WAIT_SECONDS = 35 * 60
_GATEWAY_STATUSES = (429, 502, 503, 504)
# Jitter has its own generator, so that retries do not disturb the global one, which an agent may have seeded.
_JITTER = random.Random()


class _Retryable(Exception):
    """Wraps the error of a failed attempt that may succeed if it is retried."""

    def __init__(self, error: TavernBenchError, retry_after: str | None = None) -> None:
        self.error = error
        self.wait_seconds = int(retry_after) if retry_after and retry_after.isdecimal() else None


class Transport:
    """Sends every request, with retries. It returns a reply of the expected shape, or raises."""

    def __init__(self, host: str, api_key: str, timeout: float, retries: int) -> None:
        if not isinstance(api_key, str) or not KEY.fullmatch(api_key.strip()):
            raise ConfigurationError("An API key is tb_ and 32 lowercase hex digits.")
        if not isinstance(timeout, (int, float)) or not 0 < timeout < float("inf"):
            raise ConfigurationError("The timeout must be a number of seconds above 0.")
        self.origin, on_loopback = checked_origin(host)
        self.closed = False
        self._key = api_key.strip()
        self._timeout = timeout
        self._retries = retries
        # With no handler for errors or redirects, every status comes back as it is, and the key follows no redirect.
        self._opener = urllib.request.OpenerDirector()
        self._opener.add_handler(urllib.request.HTTPHandler())
        self._opener.add_handler(urllib.request.HTTPSHandler())
        if not on_loopback:
            self._opener.add_handler(urllib.request.ProxyHandler())

    def send(self, method: str, path: str, shape: Shape, body: Mapping[str, Any] | None = None) -> dict[str, Any]:
        if self.closed:
            raise ConfigurationError("This client has been closed.")
        if KEY.search(path):
            raise ConfigurationError("That looks like a key, which must not go into a URL.")
        # Cloudflare's browser check rejects Python's default User-Agent.
        headers = {"Authorization": f"Bearer {self._key}", "User-Agent": f"tavernbench-python/{__version__}"}
        if method == "POST":
            # All retries share one idempotency key, so that the lab applies the write only once.
            headers.update({"Content-Type": "application/json", "Idempotency-Key": secrets.token_hex(16)})
            # The lab may wait twice for a simulated user, and must answer before the attempt times out.
            headers["Prefer"] = f"wait={math.ceil(self._timeout / 3)}"
        data = None if body is None else _encode(body)

        retried, waited = 0, 0.0
        while True:
            try:
                return self._attempt(urllib.request.Request(self.origin + path, data, headers, method=method), shape)
            except _Retryable as failed:
                code = failed.error.code if isinstance(failed.error, TypedError) else None
                # The lab has already waited, so there is no backoff. It ends the run itself if the user never answers.
                if code == "user_pending":
                    continue
                wait = failed.wait_seconds or _FIRST_BACKOFF_SECONDS * 2**retried * _JITTER.uniform(0.5, 1)
                if code == "rate_limited" and self._retries > 0:
                    waited += wait
                else:
                    retried += 1
                if retried > self._retries or waited > _RATE_LIMIT_WAIT_SECONDS or wait > _LONGEST_WAIT_SECONDS:
                    raise failed.error from None
            time.sleep(wait)

    def _attempt(self, request: urllib.request.Request, shape: Shape) -> dict[str, Any]:
        try:
            with self._opener.open(request, timeout=self._timeout) as response:
                status, headers, data = response.status, response.headers, response.read()
        except (OSError, http.client.HTTPException) as error:
            cause = getattr(error, "reason", error)
            # An HTTPException can quote what the other side sent.
            why = cause if isinstance(cause, OSError) else type(cause).__name__
            raise _Retryable(TransportError(f"No reply from {self.origin} ({why}).")) from None

        retry_after = headers.get("Retry-After")
        if 300 <= status < 400:
            raise ProtocolError("The host answered with a redirect, which is never followed. Use the lab's own origin.")
        reply = _decode(data)
        if status == 200 and reply is not None:
            if place := find_mismatch(reply, shape):
                raise ProtocolError(f"The host did not answer as a lab does: {place} is missing or wrong.")
            return reply
        if reply is not None and not find_mismatch(reply, {"error": FAILURE}):
            refusal = TypedError(status, reply["error"], headers.get("X-Request-Id"))
            raise _Retryable(refusal, retry_after) if refusal.failure["retryable"] else refusal
        # The page is not quoted: a proxy's can hold the request's headers.
        bad_reply = ProtocolError(f"The host answered HTTP {status}, but not as a lab does. A proxy may be in the way.")
        raise _Retryable(bad_reply, retry_after) if status in _GATEWAY_STATUSES else bad_reply


def _encode(body: Mapping[str, Any]) -> bytes:
    try:
        return json.dumps({name: value for name, value in body.items() if value is not None}, allow_nan=False).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise ConfigurationError(f"The request cannot be written as JSON: {error}.") from None


def _decode(data: bytes) -> dict[str, Any] | None:
    try:
        reply = json.loads(data)
    except (ValueError, RecursionError):
        return None
    return reply if isinstance(reply, dict) else None


def checked_origin(host: str) -> tuple[str, bool]:
    """Returns the origin and whether it is loopback. Errors never quote the host, which may be a misplaced key."""
    match = re.fullmatch(r"(https?://(?:[\w.-]+|\[[0-9a-f:.]+\])(?::\d{1,5})?)/?", str(host).strip().lower())
    try:
        url = urlsplit(match[1] if match and not KEY.search(match[1]) else "")
        name = url.hostname if url.port != 0 else None
        (name or "").encode("idna")
    except ValueError:
        name = None
    if not name:
        raise ConfigurationError("The host must be a bare origin, such as https://lab.example.com.")
    on_loopback = _is_loopback(name)
    if url.scheme == "http" and not on_loopback:
        raise ConfigurationError("The host must use https, unless it is on loopback: http would expose the key.")
    return url.geturl(), on_loopback


def _is_loopback(name: str) -> bool:
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"
