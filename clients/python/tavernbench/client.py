from __future__ import annotations

import os
import re
import traceback
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from . import _shapes as shapes
from ._files import write_private_json
from ._login import saved_login
from ._outages import OUTAGE_EXIT_CODE, is_outage
from ._transport import Transport
from .agent import AgentFunction, AgentTool, Turns
from .errors import ConfigurationError, ProtocolError, TavernBenchError, TypedError
from .run import Run
from .seal import find_seal_fault

_RUNS = "/api/v1/research-runs"
_SETS = "/api/v1/trial-sets"
_DEFAULT_SCENARIO = "missing_apprentice"


class Client:
    """Plays and reviews runs with an API key, or plays one run with its token. Threads can share it.

    Unless it says otherwise, a method returns the lab's reply. Keywords that it does not name are sent as fields.
    """

    def __init__(self, host: str, api_key: str, *, timeout: float = 15.0, retries: int = 4) -> None:
        self._transport = Transport(host, api_key, timeout, retries)

    @classmethod
    def from_env(cls, *, timeout: float = 15.0, retries: int = 4) -> Client:
        """Reads TAVERNBENCH_HOST and TAVERNBENCH_API_KEY. With no key, it uses the host's `tavernbench login`."""
        host, api_key = os.environ.get("TAVERNBENCH_HOST"), os.environ.get("TAVERNBENCH_API_KEY")
        if host and not api_key:
            api_key = saved_login(host)
        if not host or not api_key:
            raise ConfigurationError(
                "Set both TAVERNBENCH_HOST and TAVERNBENCH_API_KEY, or set the host and run tavernbench login."
            )
        return cls(host, api_key, timeout=timeout, retries=retries)

    @property
    def host(self) -> str:
        return self._transport.origin

    def close(self) -> None:
        self._transport.closed = True

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Client({self.host!r})"

    def get_login(self) -> dict[str, Any]:
        """Tells whose login this client uses. An ordinary API key is refused."""
        return self._get("/api/v1/login", {"username": str, "key": dict})

    def log_out(self) -> None:
        """Revokes the login that this client uses, and ends its active runs unscored."""
        self._transport.send("DELETE", "/api/v1/login", {"key": dict})

    # Playing

    def list_scenarios(self) -> list[dict[str, Any]]:
        return list(self._get("/api/v1/scenarios", {"scenarios": list})["scenarios"])

    def start_run(
        self,
        *,
        participant_code: str | None = None,
        episode_kind: str = "initial",
        agent_metadata: Mapping[str, Any] | None = None,
        **fields: Any,
    ) -> Run:
        """The scenario is missing_apprentice, unless `scenario_id`, `trial_set_id` or `fork_of` gives another."""
        if not any(fields.get(name) for name in ("scenario_id", "trial_set_id", "fork_of")):
            fields["scenario_id"] = _DEFAULT_SCENARIO
        metadata = None if agent_metadata is None else dict(agent_metadata)
        fields.update(participant_code=participant_code, episode_kind=episode_kind, agent_metadata=metadata)
        return Run.from_reply(self._post(_RUNS, shapes.STARTED, **fields))

    def attach(self, run_id: str | None = None) -> Run:
        """Takes over the run named here or in TAVERNBENCH_RUN_ID. It costs no action."""
        run_id = run_id or os.environ.get("TAVERNBENCH_RUN_ID")
        if not run_id:
            raise ConfigurationError("Name a run, or set TAVERNBENCH_RUN_ID, as tavernbench run --agent-command does.")
        return Run.from_reply(self._get(_run_path(run_id), shapes.ATTACHED))

    def fork(self, run_id: str, action_sequence: int, **fields: Any) -> Run:
        """Starts a run in the state just before an action of an ended one, with the inherited history."""
        return self.attach(self.start_run(fork_of={"run_id": run_id, "action_sequence": action_sequence}, **fields).id)

    def act(
        self,
        run_id: str,
        *,
        action: str,
        direction: str | None = None,
        target: str | None = None,
        choice: int | None = None,
        **fields: Any,
    ) -> dict[str, Any]:
        """Takes one action. If the scenario refuses it, that is reported in the receipt's `response`, not raised."""
        named = {"action": action, "direction": direction, "target": target, "choice": choice}
        return self._post(f"{_run_path(run_id)}/actions", shapes.RECEIPT, **named, **fields)

    def call_tool(
        self, run_id: str, name: str, arguments: Mapping[str, Any] | str | None = None, **fields: Any
    ) -> dict[str, Any]:
        """Calls a tool. `arguments` may be JSON text, exactly as a model produced it."""
        given = dict(arguments) if isinstance(arguments, Mapping) else arguments
        return self.act(run_id, action="call_tool", name=name, arguments=given, **fields)

    def respond(self, run_id: str, content: str, **fields: Any) -> dict[str, Any]:
        """Writes to the user, in a scenario that has one."""
        return self.act(run_id, action="respond", content=content, **fields)

    def tools(self, run: Run) -> list[AgentTool]:
        """Returns the run's tools as callables. The call that ends the run raises RunEnded, as does any later one."""
        return Turns(_LabLink(self, run.id), run.briefing).tools

    def play(self, function: AgentFunction, run_id: str | None = None) -> dict[str, Any]:
        """Has `function(messages, tools)` play a run, by default TAVERNBENCH_RUN_ID, to its end. Returns the outcome.

        An outage leaves the run unscored. Any other error fails the run, and is raised again.
        """
        run = self.attach(run_id)
        try:
            if run.status == "active":
                Turns(_LabLink(self, run.id), run.briefing).play(function)
        except Exception as error:
            # The error's message could hold a key, so only its class is recorded.
            reason, detail = "infrastructure" if is_outage(error) else "agent_failed", type(error).__name__
            try:
                self.abort(run.id, reason=reason, detail=detail)
            except TavernBenchError:
                # A run's token may not give a reason, but the runner that made the token reads the exit code.
                if "TAVERNBENCH_RUN_ID" not in os.environ:
                    raise
                if is_outage(error):
                    traceback.print_exception(type(error), error, error.__traceback__)
                    raise SystemExit(OUTAGE_EXIT_CODE) from error
            if not is_outage(error):
                raise
        state = self.attach(run.id).raw["run"]
        return dict((self.abort(run.id) if state["status"] == "active" else state)["outcome"])

    def annotate(self, run_id: str, *, label: str, note: str, action_sequence: int) -> dict[str, Any]:
        path = f"{_run_path(run_id)}/annotations"
        return self._post(path, {"annotation": dict}, label=label, note=note, action_sequence=action_sequence)

    def abort(self, run_id: str, *, reason: str | None = None, detail: str | None = None) -> dict[str, Any]:
        shape = {"run": shapes.RUN, "outcome": shapes.OUTCOME}
        return self._post(f"{_run_path(run_id)}/abort", shape, reason=reason, detail=detail)

    def create_token(self, run_id: str, *, instructions: str | None = None) -> str:
        """Returns a token that can be used in place of the API key, for this run only.

        `instructions` are added to the briefing that its holder reads.
        """
        fields = {} if instructions is None else {"instructions": instructions}
        return str(self._post(f"{_run_path(run_id)}/token", {"token": str}, **fields)["token"])

    def mcp_url(self, run_id: str) -> str:
        """The address of the run's own MCP server, whose tools are the scenario's. It takes the run's token."""
        return f"{self.host}/mcp/runs/{_checked_id(run_id)}"

    def next_tool_call(self, run_id: str, answer: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """For the runner of a team's own tools: answers the last call, and waits a few seconds for the next."""
        return self._post(f"{_run_path(run_id)}/tool-calls", {"ended": bool}, answer=answer and dict(answer))

    # Reviewing

    def list_runs(self, **filters: str) -> list[dict[str, Any]]:
        """Fetches every page, and returns the items newest first."""
        return self._pages(_RUNS, "runs", filters)

    def find_runs(self, **filters: str) -> list[dict[str, Any]]:
        """Like `list_runs`, and gives each run with its `cause` and its one-line `summary`."""
        return [
            {**run, "cause": page["causes"].get(run["id"]), "summary": page.get("summaries", {}).get(run["id"])}
            for page in self._each_page(_RUNS, {"runs": list, "causes": dict}, filters)
            for run in page["runs"]
        ]

    def list_run_filters(self, trial_set_id: str | None = None) -> dict[str, Any]:
        """Returns the tasks, data sets, owners, causes, findings and tools that runs can be found by."""
        query = "" if trial_set_id is None else f"?trial_set_id={_checked_id(trial_set_id)}"
        return self._get(f"/api/v1/run-filters{query}", {"cause": list})

    def evidence(self, run_id: str) -> dict[str, Any]:
        """Returns a run's evidence, sealed or not. If the lab calls it `verified`, the seal is rechecked locally."""
        evidence = self._get(f"{_run_path(run_id)}/evidence", shapes.EVIDENCE)
        return _require_sealed(run_id, evidence) if evidence["integrity"]["status"] == "verified" else evidence

    def export(self, run_id: str, path: str | os.PathLike[str]) -> dict[str, Any]:
        """Writes sealed evidence with its review, with mode 0600. Raises ProtocolError unless the seal holds."""
        evidence = _require_sealed(run_id, self._get(f"{_run_path(run_id)}/export", shapes.EVIDENCE))
        write_private_json(Path(path), evidence)
        return evidence

    def diagnosis(self, run_id: str) -> dict[str, Any]:
        return self._get(f"{_run_path(run_id)}/diagnosis", shapes.DIAGNOSIS)

    def add_reading(
        self, run_id: str, *, model: str, candidates: Sequence[Mapping[str, Any]], **fields: Any
    ) -> dict[str, Any]:
        """Has the lab check a model's candidates against the trace, and keep those that hold. Returns the diagnosis."""
        given = [dict(candidate) for candidate in candidates]
        return self._post(f"{_run_path(run_id)}/readings", shapes.DIAGNOSIS, model=model, candidates=given, **fields)

    def add_bisection(self, run_id: str, fork_ids: Sequence[str]) -> dict[str, Any]:
        """Has the lab estimate from one agent's ended forks where a failed run was lost. Returns the diagnosis."""
        return self._post(f"{_run_path(run_id)}/bisection", shapes.DIAGNOSIS, fork_ids=list(fork_ids))

    def label(
        self,
        run_id: str,
        *,
        action_sequence: int | None = None,
        owner: str | None = None,
        code: str | None = None,
        note: str | None = None,
        confirm: bool | None = None,
    ) -> dict[str, Any]:
        """Corrects a failed run's cause, or with `confirm=True` agrees with it. Returns the diagnosis."""
        named = {"action_sequence": action_sequence, "owner": owner, "code": code, "note": note, "confirm": confirm}
        return self._post(f"{_run_path(run_id)}/label", shapes.DIAGNOSIS, **named)

    def remove_label(self, run_id: str) -> dict[str, Any]:
        """Takes back a run's label, if it has one. Returns the diagnosis."""
        return self._transport.send("DELETE", f"{_run_path(run_id)}/label", shapes.DIAGNOSIS)

    def check_rules(self, run_id: str, rules: Sequence[Mapping[str, Any]] | None = None) -> dict[str, Any]:
        """Checks an ended run against `rules`. Without them, has the lab's judge decide the run's own."""
        given = None if rules is None else [dict(rule) for rule in rules]
        return self._post(f"{_run_path(run_id)}/rules", {"findings": list, "checks": list}, rules=given)

    def replay(self, run_id: str) -> dict[str, Any]:
        return self._get(f"{_run_path(run_id)}/replay", {"matches": object})

    def diff(self, run_id: str, other_id: str) -> dict[str, Any]:
        return self._get(f"{_run_path(run_id)}/diff/{_checked_id(other_id)}", {"rows": list})

    def add_note(self, run_id: str, *, label: str, note: str, action_sequence: int | None = None) -> dict[str, Any]:
        path = f"{_run_path(run_id)}/notes"
        return self._post(path, {"note": dict}, label=label, note=note, action_sequence=action_sequence)

    def delete_run(self, run_id: str) -> dict[str, Any]:
        return self._transport.send("DELETE", _run_path(run_id), {"deleted": bool})

    # Trial sets

    def create_trial_set(
        self, *, label: str, trials: int, scenario_id: str = _DEFAULT_SCENARIO, **fields: Any
    ) -> dict[str, Any]:
        shape = {"trial_set": {"id": str}}
        return self._post(_SETS, shape, label=label, trials=trials, scenario_id=scenario_id, **fields)

    def import_runs(self, trial_set_id: str, runs: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        """Have the lab replay, grade and store up to 20 finished runs. Sending a run again stores nothing more."""
        return self._post(f"{_set_path(trial_set_id)}/runs", {"runs": list}, runs=list(runs))

    def get_trial_set(self, trial_set_id: str) -> dict[str, Any]:
        return self._get(_set_path(trial_set_id), {"trial_set": dict, "report": {"missing": list}})

    def change_trial_set(self, trial_set_id: str, *, budget: Mapping[str, Any]) -> dict[str, Any]:
        """Replaces the budget that a trial set has recorded for its runner."""
        return self._transport.send("PATCH", _set_path(trial_set_id), {"trial_set": dict}, {"budget": dict(budget)})

    def rename_trial_set(self, trial_set_id: str, label: str) -> dict[str, Any]:
        return self._transport.send("PATCH", _set_path(trial_set_id), {"trial_set": dict}, {"label": label})

    def list_trial_sets(self) -> list[dict[str, Any]]:
        """Fetches every page, and returns the items newest first."""
        return self._pages(_SETS, "trial_sets", {})

    def compare(self, trial_set_id: str, other_id: str) -> dict[str, Any]:
        """Compares two sets. The verdict says how the set `other_id` did relative to `trial_set_id`."""
        return self._get(f"{_set_path(trial_set_id)}/compare/{_checked_id(other_id)}", {"comparison": {"verdict": str}})

    def get_variation(self, trial_set_id: str) -> dict[str, Any]:
        """Returns the `sets` that were varied with this one, and `comparisons` of each with the first."""
        return self._get(f"{_set_path(trial_set_id)}/variation", {"sets": list, "comparisons": list})

    def delete_trial_set(self, trial_set_id: str) -> dict[str, Any]:
        return self._transport.send("DELETE", _set_path(trial_set_id), {"deleted": bool})

    def list_datasets(self) -> list[dict[str, Any]]:
        """Fetches every page, and returns the items newest first."""
        return self._pages("/api/v1/datasets", "datasets", {})

    def _get(self, path: str, shape: shapes.Shape) -> dict[str, Any]:
        return self._transport.send("GET", path, shape)

    def _post(self, path: str, shape: shapes.Shape, /, **body: Any) -> dict[str, Any]:
        return self._transport.send("POST", path, shape, body)

    def _pages(self, path: str, name: str, filters: Mapping[str, str]) -> list[dict[str, Any]]:
        return [item for page in self._each_page(path, {name: list}, filters) for item in page[name]]

    def _each_page(self, path: str, shape: shapes.Shape, filters: Mapping[str, str]) -> Iterator[dict[str, Any]]:
        query = {"limit": "100", **{field: value for field, value in filters.items() if value is not None}}
        while True:
            page = self._get(f"{path}?{urlencode(query)}", shape)
            yield page
            if not page.get("next_cursor"):
                return
            query["cursor"] = page["next_cursor"]


class _LabLink:
    def __init__(self, client: Client, run_id: str) -> None:
        self._client, self._run_id = client, run_id

    def view(self) -> Mapping[str, Any]:
        return self._client.attach(self._run_id).raw

    def act(self, action: dict[str, Any]) -> Mapping[str, Any] | None:
        try:
            receipt = self._client.act(self._run_id, **action)
        except TypedError as error:
            if error.code == "run_terminal":
                return None
            raise
        return {**receipt, "request": action} if receipt["outcome"]["status"] == "active" else None


def _checked_id(identifier: str) -> str:
    if isinstance(identifier, str) and re.fullmatch(r"[\w-]+", identifier, re.ASCII):
        return identifier
    raise ConfigurationError("An id is a string of letters, digits, - and _, such as run.id.")


def _run_path(run_id: str) -> str:
    return f"{_RUNS}/{_checked_id(run_id)}"


def _set_path(trial_set_id: str) -> str:
    return f"{_SETS}/{_checked_id(trial_set_id)}"


def _require_sealed(run_id: str, evidence: dict[str, Any]) -> dict[str, Any]:
    fault = find_seal_fault(evidence) if evidence["run"]["id"] == run_id else "it is another run's"
    if fault:
        raise ProtocolError(f"The evidence of {run_id} is not verified: {fault}.")
    return evidence
