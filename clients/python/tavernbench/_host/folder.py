"""Loads and calls the tools in a domain folder's tools.py."""

from __future__ import annotations

import asyncio
import dataclasses
import datetime
import decimal
import enum
import importlib.util
import inspect
import json
import os
import sys
import sysconfig
import uuid
from collections.abc import MappingView
from pathlib import Path
from types import ModuleType
from typing import Any

from .._tool import MARK_ATTRIBUTE, MARKS, Mark, ToolError
from .faults import Fault, user_traceback
from .signatures import Signature
from .tables import Database


class FolderDomain:
    def __init__(self, source: dict[str, Any]) -> None:
        self._loop = asyncio.new_event_loop()
        asyncio.set_event_loop(self._loop)
        file = Path(source["file"])
        module, self._files = import_file(file)
        self._tools = {name: (function, Signature(function)) for name, function in _find_tools(module).items()}
        self._database = Database(source["tables"])

    def describe(self) -> dict[str, Any]:
        tools = [
            {
                "name": name,
                "description": signature.description,
                "parameters": signature.schema,
                "write": getattr(function, MARK_ATTRIBUTE).write,
            }
            for name, (function, signature) in self._tools.items()
        ]
        return {"tools": tools, "files": self._files}

    def call(self, call: dict[str, Any]) -> dict[str, Any]:
        db = self._database.reset(call["changes"])
        function, signature = self._tools[call["name"]]
        given = {name: value for name, value in json.loads(call["arguments"]).items() if name not in call["omit"]}
        try:
            result = function(db, **signature.convert(given))
            if inspect.isawaitable(result):
                result = self._loop.run_until_complete(result)
        except ToolError as error:
            return {"output": f"Error: {error}", "error": True, "changes": []}
        return {"changes": self._database.changes(), "output": format_output(result)}


def import_file(file: Path) -> tuple[ModuleType, list[str]]:
    """Returns the module, and the user's own source files that it loaded."""
    folder = file.parent
    sys.path.insert(1, str(folder))
    # A neighbour such as secrets.py must not lose its name to a standard module that only this package asked for.
    neighbours = {path.stem for path in folder.glob("*.py")} | {
        path.parent.name for path in folder.glob("*/__init__.py")
    }
    for name in list(sys.modules):
        if name.partition(".")[0] in neighbours - {"tavernbench", "__main__", *sys.builtin_module_names}:
            del sys.modules[name]
    known = set(sys.modules)

    spec = importlib.util.spec_from_file_location(file.stem, file)
    assert spec and spec.loader
    module = sys.modules[file.stem] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except ModuleNotFoundError as error:
        remedy = "Install it there, or name another interpreter with --python."
        raise Fault(f"A module is missing in {sys.executable}. {remedy}\n{user_traceback(error)}") from None

    loaded = [
        inspect.getattr_static(each, "__file__", None) for name, each in list(sys.modules.items()) if name not in known
    ]
    return module, [str(file), *(path for path in loaded if isinstance(path, str) and _is_users(Path(path), folder))]


def _is_users(file: Path, folder: Path) -> bool:
    if file.suffix != ".py" or not os.path.isfile(file):
        return False
    if file.is_relative_to(sysconfig.get_path("stdlib")) or file.is_relative_to(Path(__file__).parents[1]):
        return False
    parts = file.relative_to(folder).parts if file.is_relative_to(folder) else file.parts
    return not {"site-packages", "dist-packages"} & set(parts)


def _find_tools(module: ModuleType) -> dict[str, Any]:
    """Finds the tools that the module defines or imports, by name or with their whole module."""
    values = list(vars(module).values())
    values += [value for each in values if isinstance(each, ModuleType) for value in vars(each).values()]
    tools: dict[str, Any] = {}
    for value in values:
        mark = inspect.getattr_static(value, MARK_ATTRIBUTE, None)
        if not isinstance(mark, Mark):
            continue
        name = mark.function.__name__
        places = [_place(other.function) for other in MARKS if other.function.__name__ == name]
        if len(places) > 1:
            raise Fault(f'Two tools are named "{name}", at {places[0]} and {places[1]}. Rename one.')
        tools.setdefault(name, value)
    return tools


def _place(function: Any) -> str:
    code = inspect.unwrap(function).__code__
    return f"{os.path.basename(code.co_filename)}:{code.co_firstlineno}"


def format_output(result: Any) -> str:
    if isinstance(result, str):
        return result
    try:
        return json.dumps(result, ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_plain)
    except (TypeError, ValueError, RecursionError) as error:
        raise Fault(f"returned a value that is not JSON: {error}. Return a string, or dicts and lists.") from None


def _plain(value: Any) -> Any:
    if isinstance(value, MappingView):
        return list(value)  # type: ignore[call-overload]
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if hasattr(value, "__fields__"):  # This is a model of pydantic 1.
        return value.dict()
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, (decimal.Decimal, uuid.UUID)):
        return str(value)
    if isinstance(value, enum.Enum):
        return value.value
    raise TypeError(f"it holds a {type(value).__name__}")
