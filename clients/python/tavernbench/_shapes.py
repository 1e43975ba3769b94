"""The shapes that replies are checked against. A dict lists required fields, and a type matches any instance."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Union

Shape = Union[type, Mapping[str, "Shape"]]

FAILURE: Shape = {
    "schema_version": str,
    "code": str,
    "category": str,
    "message": str,
    "retryable": bool,
    "details": dict,
}
OBSERVATION: Shape = {"schema_version": str, "run_status": str}
OUTCOME: Shape = {"schema_version": str, "status": str}
RUN: Shape = {"id": str, "status": str}
STARTED: Shape = {"run": RUN, "observation": OBSERVATION, "reset_proof": dict}
ATTACHED: Shape = {"run": RUN, "observation": OBSERVATION, "reset_proof": dict, "briefing": dict, "history": list}
RECEIPT: Shape = {
    "receipt_id": str,
    "action_sequence": int,
    "response": {"ok": bool},
    "observation": OBSERVATION,
    "outcome": OUTCOME,
}
EVIDENCE: Shape = {"schema_version": str, "run": RUN, "trace": list, "integrity": {"status": str}}
DIAGNOSIS: Shape = {"verdict": str, "summary": str, "findings": list}


def find_mismatch(value: object, shape: Shape, path: str = "the reply") -> str | None:
    """Returns the first place where `value` does not match the shape, or None if it matches."""
    if isinstance(shape, type):
        return None if isinstance(value, shape) else path
    if not isinstance(value, dict):
        return path
    for name, inner in shape.items():
        place = f"{path}'s {name}"
        if mismatch := find_mismatch(value[name], inner, place) if name in value else place:
            return mismatch
    return None
