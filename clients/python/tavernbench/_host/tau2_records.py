"""Maps the fields of a τ²-bench database, which is a pydantic model, to tables of JSON records and back.

A dict's records go by their keys, a list's by their indexes, and any other field is one record with the id "value".
A value that need not be an object is wrapped as {"value": ...}.
"""

from __future__ import annotations

import enum
import functools
import importlib
import json
import pickle
import types
from collections.abc import Iterator
from typing import Annotated, Any, Union, get_args, get_origin

from .tables import Change, Codec, Ledger

_UNIONS = (Union, getattr(types, "UnionType", Union))
_VALUE = "value"


class FieldTable:
    def __init__(self, name: str, hint: Any, value: Any) -> None:
        origin, arguments = get_origin(hint) or hint, get_args(hint)
        self._kind: type | None = None
        if origin is dict and type(value) is dict and arguments[:1] == (str,):
            self._kind, hint = dict, arguments[1]
        elif origin is list and type(value) is list:
            self._kind, hint = list, arguments[0] if arguments else Any
        codec = _ModelCodec(hint, is_wrapped=self._kind is None or not _is_object(hint))
        self.ledger = Ledger(name, dict(self._as_table(value)), codec)

    def records(self) -> list[tuple[str, str]]:
        return [(key, self.ledger.codec.text(record)) for key, record in dict.items(self.ledger.table)]

    def value(self) -> Any:
        """Returns the field for one call. Only a dict can put off copying its records until they are reached."""
        table = self.ledger.table
        if self._kind is list:
            return [table[index] for index in sorted(table, key=int)]
        return table if self._kind is dict else table[_VALUE]

    def changes(self, value: Any) -> list[Change]:
        return self.ledger.changes(self._as_table(value))

    def _as_table(self, value: Any) -> Any:
        if self._kind is list:
            return {str(index): item for index, item in enumerate(value)}
        return value if self._kind is dict else {_VALUE: value}


class _ModelCodec(Codec):
    def __init__(self, hint: Any, *, is_wrapped: bool) -> None:
        self._hint = hint
        self._is_wrapped = is_wrapped

    def freeze(self, record: Any) -> bytes:
        return pickle.dumps(record)

    def thaw(self, frozen: bytes) -> Any:
        return pickle.loads(frozen)

    def parse(self, text: str) -> Any:
        plain = json.loads(text)
        return _rebuild(self._hint, plain[_VALUE] if self._is_wrapped else plain)

    def text(self, record: Any) -> str:
        text = _dump(self._hint, record)
        return f'{{"{_VALUE}":{text}}}' if self._is_wrapped else text


def _rebuild(hint: Any, plain: Any) -> Any:
    """Returns the value that was dumped as `plain`.

    Validation alone would not do. Tools assign to fields unchecked, so a record may hold 100 where its model says
    float, or a status that its model does not list, and later calls must see just that.
    """
    text = _dump(Any, plain)
    for candidate in _candidates(hint, plain):
        if _dump(hint, candidate) == text:
            return candidate
    return plain


def _candidates(hint: Any, plain: Any) -> Iterator[Any]:
    try:
        yield _adapter(hint).validate_python(plain)
    except (ValueError, TypeError):
        pass
    for member in _members(hint):
        origin, arguments = get_origin(member), get_args(member)
        if isinstance(plain, dict) and hasattr(member, "model_fields"):
            hints = {name: field.annotation for name, field in member.model_fields.items()}
            if hints.keys() <= plain.keys():
                yield member.model_construct(**{name: _rebuild(hints.get(name, Any), plain[name]) for name in plain})
        elif isinstance(plain, dict) and origin is dict and arguments:
            yield {_rebuild_key(arguments[0], key): _rebuild(arguments[1], each) for key, each in plain.items()}
        elif isinstance(plain, list) and origin is list and arguments:
            yield [_rebuild(arguments[0], each) for each in plain]


def _rebuild_key(hint: Any, key: str) -> Any:
    try:
        return _adapter(hint).validate_python(key)
    except ValueError:
        return key


def _members(hint: Any) -> list[Any]:
    if get_origin(hint) is Annotated:
        return _members(get_args(hint)[0])
    return [each for member in get_args(hint) for each in _members(member)] if get_origin(hint) in _UNIONS else [hint]


def _is_object(hint: Any) -> bool:
    return all(hasattr(member, "model_fields") or (get_origin(member) or member) is dict for member in _members(hint))


def _dump(hint: Any, value: Any) -> str:
    """Writes what τ²-bench hashes: the model's dump, with str() for whatever JSON lacks."""
    plain = _adapter(hint).dump_python(value, warnings=False)
    return json.dumps(plain, ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_plain)


def _plain(value: Any) -> Any:
    # The str() of these two could not be read back.
    if isinstance(value, enum.Enum):
        return value.value
    return sorted(value, key=str) if isinstance(value, (set, frozenset)) else str(value)


@functools.cache
def _adapter(hint: Any) -> Any:
    return importlib.import_module("pydantic").TypeAdapter(hint)
