"""Plays a domain that is registered in the user's own installation of τ²-bench."""

from __future__ import annotations

import copy
import importlib
import inspect
import json
import os
import sys
from typing import Any

from .faults import Fault, user_traceback
from .tables import Change
from .tau2_records import FieldTable


class Tau2Domain:
    def __init__(self, source: dict[str, Any]) -> None:
        self._name, self._is_first = source["name"], source["describe"]
        self._registry = import_registry()
        domains = self._registry.get_domains()
        if self._name not in domains:
            raise Fault(f"No domain has that name. These are registered: {', '.join(sorted(domains))}.")
        try:
            self._environment = self._registry.get_env_constructor(self._name)()
        except FileNotFoundError as error:
            raise Fault(f"{error.filename} is missing. Set TAU2_DATA_DIR to the checkout's data folder.") from None
        self._toolkit = self._environment.tools
        if self._toolkit is None:
            raise Fault("Its environment has no tools for the agent. Give it a toolkit.")
        self._tool_call = importlib.import_module("tau2.data_model.message").ToolCall

        self._db = self._toolkit.db
        fields = {} if self._db is None else type(self._db).model_fields
        self._originals = {name: getattr(self._db, name) for name in fields}
        self._tables = {name: FieldTable(name, fields[name].annotation, each) for name, each in self._originals.items()}
        holders = (self._environment, self._toolkit, self._environment.user_tools)
        self._attributes = [(holder, dict(vars(holder))) for holder in holders if holder is not None]

    def describe(self) -> dict[str, Any]:
        schemas = [tool.openai_schema["function"] for tool in self._environment.get_tools()]
        tools = [
            {
                **{key: schema[key] for key in ("name", "description", "parameters")},
                "write": self._is_write(schema["name"]),
            }
            for schema in schemas
        ]
        return {"tools": tools, "files": self._source_files(), **({"tau2": self._contents()} if self._is_first else {})}

    def call(self, call: dict[str, Any]) -> dict[str, Any]:
        name = call["name"]
        self._lay(call["changes"])
        message = self._tool_call(id="call", name=name, arguments=json.loads(call["arguments"]), requestor="assistant")
        response = self._environment.get_response(message)
        # τ²-bench grades a replay of the mutating calls alone. Before it had that mark, it replayed every call.
        is_replayed = getattr(self._environment, "_is_mutating_tool", lambda name: True)(name)
        result = {"output": response.content, "changes": self._changes() if is_replayed else []}
        return {**result, "error": True} if response.error else result

    def _is_write(self, name: str) -> bool:
        if hasattr(self._toolkit, "tool_mutates_state"):
            return bool(self._toolkit.tool_mutates_state(name))
        return bool(self._toolkit.tool_type(name) == "write")

    def _lay(self, changes: list[Change]) -> None:
        for table in self._tables.values():
            table.ledger.reset()
        for name, key, text in changes:
            self._tables[name].ledger.lay(key, text)
        values = {name: table.value() for name, table in self._tables.items()}
        if values:
            vars(self._db).update(values)

        # Whatever else the environment holds, such as the customer's database, starts afresh, since the next call may
        # belong to another run. The memo keeps the references among these objects pointing at the live ones.
        memo = {id(each): each for each in (self._db, *(holder for holder, _ in self._attributes))}
        memo.update(
            {id(each): values[name] for name, each in self._originals.items() if isinstance(each, (dict, list))}
        )
        for holder, attributes in self._attributes:
            vars(holder).clear()
            vars(holder).update({name: _copy(value, memo) for name, value in attributes.items()})

    def _changes(self) -> list[Change]:
        db = self._environment.tools.db
        return [change for name, table in self._tables.items() for change in table.changes(getattr(db, name))]

    def _contents(self) -> dict[str, Any]:
        if self._name not in self._registry.get_task_sets():
            raise Fault("No tasks are registered under its name. Add them with registry.register_tasks.")
        load_tasks = self._registry.get_tasks_loader(self._name)
        # With no argument, a loader gives only its default split.
        tasks = load_tasks(None) if inspect.signature(load_tasks).parameters else load_tasks()
        has_splits = hasattr(self._registry, "get_task_splits_loader")
        load_splits = self._registry.get_task_splits_loader(self._name) if has_splits else None
        user_tools = self._environment.user_tools
        return {
            "policy": self._environment.get_policy(),
            "tables": {name: table.records() for name, table in self._tables.items()},
            # Among the defaults that this leaves out is each message's timestamp, which is the time of loading.
            "tasks": json.dumps([task.model_dump(mode="json", exclude_unset=True) for task in tasks]),
            "splits": load_splits() if load_splits else None,
            "hasUserTools": user_tools is not None and bool(user_tools.tools),
            "starts": {task.id: self._start(task.initial_state) for task in tasks if task.initial_state is not None},
        }

    def _start(self, state: Any) -> dict[str, Any]:
        try:
            self._lay([])
            self._environment.set_state(
                state.initialization_data, state.initialization_actions, state.message_history or []
            )
            return {"changes": self._changes()}
        except Exception as error:
            detail = str(error) if isinstance(error, Fault) else user_traceback(error)
            return {"crash": f"The task's initial_state could not be set.\n{detail}"}

    def _source_files(self) -> list[str]:
        """Returns the files that define the domain and its base classes, and their neighbours that were imported."""
        classes = [base for each in (self._environment, self._toolkit, self._db) for base in type(each).__mro__]
        ours = [
            base
            for base in classes
            if base.__module__.partition(".")[0] not in ("builtins", "pydantic", "typing", "abc")
        ]
        folder = os.path.dirname(inspect.getfile(type(self._toolkit)))
        loaded = [inspect.getattr_static(module, "__file__", None) for module in list(sys.modules.values())]
        neighbours = [file for file in loaded if isinstance(file, str) and os.path.dirname(file) == folder]
        return [*map(inspect.getfile, ours), *neighbours]


def import_registry() -> Any:
    # LiteLLM would download its table of prices as it is imported, and τ²-bench would log every call.
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    os.environ.setdefault("LOGURU_LEVEL", "ERROR")
    try:
        return importlib.import_module("tau2.registry").registry
    except ModuleNotFoundError as error:
        if error.name not in ("tau2", "tau2.registry"):
            raise
        raise Fault(
            f"τ²-bench is not installed in {sys.executable}. Name the interpreter that has it with --python, or run "
            '`pip install -e .` in its checkout. The package "tau2" on PyPI is another project.'
        ) from None


def _copy(value: Any, memo: dict[int, Any]) -> Any:
    try:
        return copy.deepcopy(value, memo)
    except TypeError:
        # It holds a lock or a connection, so every call shares it. The memo may have half a copy.
        memo[id(value)] = value
        return value
