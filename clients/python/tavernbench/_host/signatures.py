"""Turns a tool's signature into a JSON Schema, and the arguments that fit it into the values that it names."""

from __future__ import annotations

import ast
import collections.abc
import enum
import inspect
import json
import sys
import types
import typing
from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from .docstrings import read_docstring
from .faults import Fault

_JSON_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}
_UNIONS = (Union, getattr(types, "UnionType", Union))
_SUPPORTED = "str, int, float, bool, list, dict, Literal, an Enum, a TypedDict, or a union of those"


class _Shape(NamedTuple):
    schema: dict[str, Any]
    convert: Callable[[Any], Any] = lambda value: value


class Signature:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.description, descriptions = read_docstring(inspect.getdoc(function) or "")
        scope = getattr(inspect.unwrap(function), "__globals__", {})
        subject = f'The tool "{function.__name__}"'
        parameters = list(inspect.signature(function).parameters.values())
        if not parameters or parameters[0].kind > inspect.Parameter.POSITIONAL_OR_KEYWORD:
            raise Fault(f"{subject} has no parameter for the database. Make `db` its first.")
        if _is_argument(parameters[0]) or any(parameter.name == "db" for parameter in parameters[1:]):
            raise Fault(f'{subject} would get the database as "{parameters[0].name}". Make `db` its first parameter.')

        fields: dict[str, _Shape] = {}
        for parameter in parameters[1:]:
            name = parameter.name
            if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                raise Fault(f'{subject} takes "{parameter}", which an agent cannot give by name. Use named parameters.')
            try:
                shape = _shape(parameter.annotation, scope, ())
            except Exception as error:
                raise Fault(f'{subject} has no schema for "{name}": {error}. Use {_SUPPORTED}.') from None
            notes = {"description": descriptions[name]} if descriptions.get(name) else {}
            fields[name] = _Shape({**notes, **shape.schema, **_default(parameter.default)}, shape.convert)
        required = [parameter.name for parameter in parameters[1:] if parameter.default is parameter.empty]
        self.schema, self.convert = _object(fields, required)


def _is_argument(parameter: inspect.Parameter) -> bool:
    """Whether a parameter is plainly meant for the agent's value. An annotation may still be text."""
    scalars = (str, int, float, bool, "str", "int", "float", "bool")
    return parameter.annotation in scalars or parameter.name.endswith("_id")


def _default(value: Any) -> dict[str, Any]:
    try:
        plain = json.loads(json.dumps(value.value if isinstance(value, enum.Enum) else value, allow_nan=False))
    except (TypeError, ValueError):
        return {}
    return {} if plain is None else {"default": plain}


def _shape(hint: Any, scope: dict[str, Any], within: tuple[Any, ...]) -> _Shape:
    hint = _evaluate(hint, scope)
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if hint in (Any, object, inspect.Parameter.empty):
        return _Shape({})
    if origin is Annotated:
        schema, convert = _shape(arguments[0], scope, within)
        notes = [note if isinstance(note, str) else getattr(note, "description", None) for note in arguments[1:]]
        description = " ".join(filter(None, notes))
        return _Shape({**schema, "description": description} if description else schema, convert)
    if _qualifier(hint):
        return _shape(arguments[0], scope, within)
    if origin is Literal:
        return _choice(list(arguments))
    if origin in _UNIONS:
        return _union([_shape(member, scope, within) for member in arguments])
    if origin in (list, collections.abc.Sequence):
        item = _shape(arguments[0] if arguments else Any, scope, within)
        return _Shape({"type": "array", "items": item.schema}, lambda values: [item.convert(each) for each in values])
    if origin in (dict, collections.abc.Mapping):
        if arguments and _evaluate(arguments[0], scope) not in (str, Any):
            raise TypeError("the keys of a JSON object are strings")
        item = _shape(arguments[1] if arguments else Any, scope, within)
        schema = {"type": "object", "additionalProperties": item.schema or True}
        return _Shape(schema, lambda values: {key: item.convert(each) for key, each in values.items()})
    if hint in (int, float):
        # JSON does not tell 10 from 10.0, so a tool's result must not depend on which the agent wrote.
        return _Shape({"type": _JSON_TYPES[hint]}, hint)
    if hint in _JSON_TYPES:
        return _Shape({"type": _JSON_TYPES[hint]})
    if isinstance(hint, enum.EnumMeta):
        return _choice(list(hint))
    if hint in within:
        raise TypeError(f"{hint.__name__} contains itself")
    if hasattr(hint, "__required_keys__"):
        return _typed_dict(hint, (*within, hint))
    for alias in ("__supertype__", "__value__"):  # These belong to a NewType and to a `type` statement.
        if hasattr(hint, alias):
            return _shape(getattr(hint, alias), scope, (*within, hint))
    raise TypeError(f"{inspect.formatannotation(hint)} is not a JSON type")


def _typed_dict(hint: Any, within: tuple[Any, ...]) -> _Shape:
    scope = vars(sys.modules[hint.__module__])
    hints = {name: _evaluate(field, scope) for name, field in hint.__annotations__.items()}
    # __required_keys__ misses a Required or NotRequired that was written as a string.
    required = [
        name
        for name, field in hints.items()
        if _qualifier(field) == "Required" or (_qualifier(field) != "NotRequired" and name in hint.__required_keys__)
    ]
    return _object({name: _shape(field, scope, within) for name, field in hints.items()}, required)


def _qualifier(hint: Any) -> str | None:
    name = getattr(get_origin(hint), "_name", None)
    return name if name in ("Required", "NotRequired", "ReadOnly") else None


def _object(fields: dict[str, _Shape], required: list[str]) -> _Shape:
    properties = {name: field.schema for name, field in fields.items()}
    schema = {"type": "object", "properties": properties, "required": required, "additionalProperties": False}
    return _Shape(schema, lambda values: {name: fields[name].convert(value) for name, value in values.items()})


def _choice(members: list[Any]) -> _Shape:
    values = [member.value if isinstance(member, enum.Enum) else member for member in members]
    kinds = {_JSON_TYPES.get(type(value)) for value in values}
    if not kinds or None in kinds:
        raise TypeError("its choices must be strings, numbers or booleans")
    schema = {"type": kinds.pop()} if len(kinds) == 1 else {}
    return _Shape({**schema, "enum": values}, lambda value: members[values.index(value)])


def _union(members: list[_Shape]) -> _Shape:
    def convert(value: Any) -> Any:
        return next((member.convert(value) for member in members if _fits(member.schema, value)), value)

    return _Shape({"anyOf": [member.schema for member in members]}, convert)


def _fits(schema: dict[str, Any], value: Any) -> bool:
    """Tells which member of a union a value belongs to. The runner has already checked that it belongs to one."""
    if "anyOf" in schema:
        return any(_fits(member, value) for member in schema["anyOf"])
    if "enum" in schema:
        return any(value == each and isinstance(value, bool) == isinstance(each, bool) for each in schema["enum"])
    kind = schema.get("type")
    if kind == "array":
        return isinstance(value, list) and all(_fits(schema["items"], each) for each in value)
    if kind == "object":
        if not isinstance(value, dict) or not set(schema.get("required", ())) <= set(value):
            return False
        fields = [schema.get("properties", {}).get(name, schema["additionalProperties"]) for name in value]
        return all(
            field if isinstance(field, bool) else _fits(field, each) for field, each in zip(fields, value.values())
        )
    if type(value) in (int, float):
        return kind in (None, "number") or (kind == "integer" and value % 1 == 0)
    return kind is None or kind == _JSON_TYPES.get(type(value))


def _evaluate(hint: Any, scope: dict[str, Any]) -> Any:
    """Resolves one annotation that is a string. typing.get_type_hints would fail on those that no schema needs."""
    if isinstance(hint, typing.ForwardRef):
        hint = hint.__forward_arg__
    if not isinstance(hint, str):
        return type(None) if hint is None else hint
    tree = ast.fix_missing_locations(_BarsToUnions().visit(ast.parse(hint.strip(), mode="eval")))
    return _evaluate(eval(compile(tree, "<annotation>", "eval"), {**scope, "__union__": Union}), scope)


class _BarsToUnions(ast.NodeTransformer):
    """Python 3.9 lets `int | None` be written in a postponed annotation, but cannot evaluate it."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.op, ast.BitOr):
            return node
        return ast.Subscript(
            ast.Name("__union__", ast.Load()), ast.Tuple([node.left, node.right], ast.Load()), ast.Load()
        )
