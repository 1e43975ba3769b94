"""A client made from docs/protocol.md alone. It shares no code with the lab.

Reads a JSON list of action bodies, each as text, from standard input. Plays them in one run, and prints what it
worked out for itself beside what the lab said.
"""

import hashlib
import json
import os
import sys
import urllib.request
from decimal import Decimal
from typing import Any

RUNS = os.environ["TAVERNBENCH_HOST"] + "/api/v1/research-runs"
HEADERS = {"Authorization": "Bearer " + os.environ["TAVERNBENCH_API_KEY"], "User-Agent": "contract-client"}
FIELDS = ("sequence", "kind", "schema_version", "occurred_at", "payload")
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def call(path: str, body: Any = None) -> Any:
    request = urllib.request.Request(RUNS + path, body and body.encode(), HEADERS)
    with DIRECT.open(request, timeout=30) as response:
        return json.load(response)


def number(text: str) -> Any:
    value = Decimal(text)
    return int(value) if abs(value) < 2**53 and value == value.to_integral_value() else text


def mend(value: Any) -> Any:
    if isinstance(value, str):
        return "".join("\ufffd" if "\ud800" <= char <= "\udfff" else char for char in value)
    if isinstance(value, list):
        return [mend(item) for item in value]
    if isinstance(value, dict):
        return {mend(key): mend(item) for key, item in value.items()}
    return value


def canonical(value: Any) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def main() -> None:
    bodies = json.load(sys.stdin.buffer)
    run = "/" + call("", '{"scenario_id": "missing_apprentice"}')["run"]["id"]
    for body in bodies:
        call(run + "/actions", body)
    call(run + "/abort", "{}")
    evidence = call(run + "/evidence")

    entries = [{field: entry[field] for field in FIELDS} for entry in evidence["trace"]]
    requested = [entry["payload"] for entry in entries if entry["kind"] == "action_requested"]
    mine = {
        "status": "verified",
        "seal": hashlib.sha256(canonical(entries).encode()).hexdigest(),
        "texts": bodies,
        "requests": [canonical(mend(json.loads(body, parse_int=number, parse_float=number))) for body in bodies],
    }
    labs = {
        "status": evidence["integrity"]["status"],
        "seal": evidence["integrity"]["sealed_sha256"],
        "texts": [payload["request_json"] for payload in requested],
        "requests": [canonical(payload["request"]) for payload in requested],
    }
    json.dump({"run_id": evidence["run"]["id"], "mine": mine, "labs": labs}, sys.stdout)


if __name__ == "__main__":
    main()
