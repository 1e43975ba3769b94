"""Tables that tell what a call changed, at the cost of the records that it touched."""

from __future__ import annotations

import json
import marshal
from collections.abc import ItemsView, Iterator, ValuesView
from typing import Any, Optional

from .faults import Fault

Change = tuple[str, str, Optional[str]]


class Database:
    """The `db` of a folder's tools: a plain dict of tables."""

    def __init__(self, tables: dict[str, list[tuple[str, str]]]) -> None:
        self._originals = {
            name: Ledger(name, {key: json.loads(text) for key, text in records}, Codec())
            for name, records in tables.items()
        }
        self._ledgers: dict[str, Ledger] = {}
        self._db: dict[str, Any] = {}

    def reset(self, changes: list[Change]) -> dict[str, Any]:
        """Returns the data set's records with a run's changes laid over them."""
        for ledger in self._originals.values():
            ledger.reset()
        self._ledgers = dict(self._originals)
        for name, key, text in changes:
            self._ledger(name).lay(key, text)
        self._db.clear()
        self._db.update({name: ledger.table for name, ledger in self._ledgers.items()})
        return self._db

    def changes(self) -> list[Change]:
        names = {**self._ledgers, **self._db}
        return [change for name in names for change in self._ledger(name).changes(self._db.get(name, {}))]

    def _ledger(self, name: object) -> Ledger:
        if not isinstance(name, str):
            raise Fault(f"added the table {name!r}, whose name is not a string.")
        if name not in self._ledgers:
            self._ledgers[name] = Ledger(name, {}, Codec())
        return self._ledgers[name]


class Codec:
    """How a table copies its records and writes them as JSON. This one is for plain JSON records."""

    def freeze(self, record: Any) -> bytes:
        # Version 2 has no back-references, so equal records give equal bytes. Unlike ==, it tells 1 from True.
        return marshal.dumps(record, 2)

    def thaw(self, frozen: bytes) -> Any:
        return marshal.loads(frozen)

    def parse(self, text: str) -> Any:
        return json.loads(text)

    def text(self, record: Any) -> str:
        return json.dumps(record, ensure_ascii=False, allow_nan=False, separators=(",", ":"))


class Ledger:
    """Keeps a table's original records, and which of them the current call has reached.

    A call gets its own copy of a record when it first reaches it. So the copies are all that it can have changed, and
    one that a tool holds on to is no part of a later call's table.
    """

    def __init__(self, name: str, records: dict[str, Any], codec: Codec) -> None:
        self.name = name
        self.codec = codec
        self.table: Table = dict.__new__(Table)
        self.table._ledger = self
        dict.update(self.table, records)
        self._originals = records
        self._frozen = {key: codec.freeze(record) for key, record in records.items()}
        # Both of these hold records as they were before the call. None stands for one that did not exist.
        self._laid: dict[str, bytes | None] = {}
        self.touched: dict[str, bytes | None] = {}
        self._lost_order = False

    def reset(self) -> None:
        if self._lost_order:
            dict.clear(self.table)
            dict.update(self.table, self._originals)
        else:
            for key in (*self._laid, *self.touched):
                if key in self._originals:
                    dict.__setitem__(self.table, key, self._originals[key])
                else:
                    dict.pop(self.table, key, None)
        self._laid, self.touched, self._lost_order = {}, {}, False

    def lay(self, key: str, text: str | None) -> None:
        """Applies a change that an earlier call made."""
        if text is None:
            self._laid[key] = None
            self.remove(key)
        else:
            record = self.codec.parse(text)
            self._laid[key] = self.codec.freeze(record)
            dict.__setitem__(self.table, key, record)

    def touch(self, key: str) -> None:
        if key not in self.touched:
            frozen = self.touched[key] = self._before(key)
            if frozen is not None:
                dict.__setitem__(self.table, key, self.codec.thaw(frozen))

    def remove(self, key: str) -> None:
        dict.pop(self.table, key, None)
        self._lost_order |= key in self._originals

    def changes(self, table: Any) -> list[Change]:
        """Compares the records before the call with `table`, which a tool may have put in this one's place."""
        if table is self.table:
            keys = list(self.touched)
        elif isinstance(table, dict):
            table = dict(table)
            keys = list({**self._frozen, **self._laid, **table})
        else:
            raise Fault(f"left the table {self.name!r} as {type(table).__name__}. A table is a dict of records by id.")
        changes: list[Change] = []
        for key in keys:
            before = self._before(key)
            if key in table:
                text = self._text_if_changed(key, dict.__getitem__(table, key), before)
                if text is not None:
                    changes.append((self.name, key, text))
            elif before is not None:
                changes.append((self.name, key, None))
        return changes

    def _before(self, key: str) -> bytes | None:
        return self._laid[key] if key in self._laid else self._frozen.get(key)

    def _text_if_changed(self, key: object, record: Any, before: bytes | None) -> str | None:
        try:
            if before is not None and self.codec.freeze(record) == before:
                return None
        except ValueError:
            pass  # It holds something that cannot be frozen and may still be JSON, such as an OrderedDict.
        place = f"db[{self.name!r}][{key!r}]"
        if not isinstance(key, str):
            raise Fault(f"stored {place}, whose id is not a string. Use str(id).")
        try:
            text = self.codec.text(record)
        except (TypeError, ValueError, RecursionError) as error:
            remedy = "Store only dicts, lists, strings, finite numbers, booleans and None."
            raise Fault(f"left {place} with a value that is not JSON: {error}. {remedy}") from None
        return None if before is not None and text == self.codec.text(self.codec.thaw(before)) else text


class Table(dict[str, Any]):
    """A dict that tells its ledger of each record before it hands it out, replaces it or removes it."""

    __slots__ = ("_ledger",)
    _ledger: Ledger

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        # Code that rebuilds a dict as type(value)(items), as dataclasses.asdict does, gets a plain one.
        return dict(*args, **kwargs)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return dict, (dict(self),)

    def __iter__(self) -> Iterator[str]:
        # With this overridden, dict(table), {**table}, copy() and | read through __getitem__.
        return dict.__iter__(self)

    def __getitem__(self, key: str) -> Any:
        if key in self:
            self._ledger.touch(key)
        return dict.__getitem__(self, key)

    def __setitem__(self, key: str, record: Any) -> None:
        self._ledger.touch(key)
        if key not in self:
            # New records are reported in the order that the table has them.
            self._ledger.touched[key] = self._ledger.touched.pop(key)
        dict.__setitem__(self, key, record)

    def __delitem__(self, key: str) -> None:
        self[key]
        self._ledger.remove(key)

    def __ior__(self, other: Any) -> Table:  # type: ignore[override,misc]
        self.update(other)
        return self

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default

    def setdefault(self, key: str, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def pop(self, key: str, *default: Any) -> Any:
        if default and key not in self:
            return default[0]
        record = self[key]
        del self[key]
        return record

    def popitem(self) -> tuple[str, Any]:
        if not self:
            raise KeyError("popitem(): dictionary is empty")
        key = next(reversed(self))
        return key, self.pop(key)

    def update(self, *args: Any, **kwargs: Any) -> None:
        for key, record in dict(*args, **kwargs).items():
            self[key] = record

    def clear(self) -> None:
        for key in list(self):
            del self[key]

    def values(self) -> Any:
        return _Values(self)

    def items(self) -> Any:
        return _Items(self)


class _Values(ValuesView[Any]):
    _mapping: Table

    def __reversed__(self) -> Iterator[Any]:
        return (self._mapping[key] for key in reversed(self._mapping))


class _Items(ItemsView[str, Any]):
    _mapping: Table

    def __reversed__(self) -> Iterator[tuple[str, Any]]:
        return ((key, self._mapping[key]) for key in reversed(self._mapping))
