from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from ._shapes import EVIDENCE, find_mismatch
from .errors import ProtocolError

_SEALED_FIELDS = ("sequence", "kind", "schema_version", "occurred_at", "payload")
_ONLY_IN_FIRST_ENTRY = ("run_id", "briefing", "observation", "reset_proof")
_LARGEST_INTEGER = 2**53 - 1


def canonical_trace_sha256(evidence: Mapping[str, Any]) -> str:
    """Returns the SHA-256 of the evidence's trace, as a seal has it. Raises ProtocolError if the trace is malformed."""
    try:
        entries = [{name: entry[name] for name in _SEALED_FIELDS} for entry in evidence["trace"]]
        return hashlib.sha256(_canonical(entries)).hexdigest()
    except (KeyError, TypeError, ValueError, RecursionError):
        raise ProtocolError("This is not a trace that could have been sealed.") from None


def verify_evidence(evidence: object) -> bool:
    """Whether this is intact, sealed evidence. The seal is recomputed, and malformed input returns False."""
    return find_seal_fault(evidence) is None


def find_seal_fault(evidence: Any) -> str | None:
    if find_mismatch(evidence, EVIDENCE):
        return "it does not have the shape of evidence"
    integrity = evidence["integrity"]
    if integrity.get("sealed_sha256") is None:
        return "the run had not ended, so there is no seal"
    try:
        if canonical_trace_sha256(evidence) != integrity["sealed_sha256"]:
            return "the trace does not hash to its seal"
        disagreement = _find_disagreement(evidence["run"], evidence["trace"])
    except (ProtocolError, LookupError, AttributeError, TypeError, ValueError):
        return "it does not have the shape of evidence"
    return disagreement or (None if integrity["status"] == "verified" else "the lab reported it as failed")


def _find_disagreement(run: dict[str, Any], trace: list[dict[str, Any]]) -> str | None:
    """The seal does not cover `run`, so its fields are checked against the sealed trace's first and last entries."""
    first, last = trace[0], trace[-1]
    if (first["kind"], last["kind"]) != ("episode_started", "episode_cleanup"):
        return "the trace is not whole"
    if any(entry["sequence"] != number for number, entry in enumerate(trace, 1)):
        return "the trace has a gap"

    sealed = {name: value for name, value in first["payload"].items() if name not in _ONLY_IN_FIRST_ENTRY}
    outcome = last["payload"]["outcome"]
    sealed.update(
        id=first["payload"]["run_id"],
        status=outcome["status"],
        outcome=outcome,
        action_count=last["payload"]["action_count"],
        ended_at=last["occurred_at"],
    )
    differing = (name for name, value in sealed.items() if _canonical(run.get(name)) != _canonical(value))
    return next((f"run.{name} disagrees with the sealed trace" for name in differing), None)


def _canonical(value: object) -> bytes:
    _require_sealable(value)
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


def _require_sealable(value: object) -> None:
    if isinstance(value, (dict, list)):
        for member in value.values() if isinstance(value, dict) else value:
            _require_sealable(member)
    elif isinstance(value, float) or (isinstance(value, int) and abs(value) > _LARGEST_INTEGER):
        raise ValueError("Canonical JSON holds only safe integers.")
