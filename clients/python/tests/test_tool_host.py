from __future__ import annotations

import copy
import dataclasses
import datetime
import decimal
import enum
import heapq
import json
import pickle
import random
import sys
import unittest
from pathlib import Path
from typing import Annotated, Literal, Optional, TypedDict

sys.path.insert(0, str(Path(__file__).parents[1]))

from tavernbench import tool  # noqa: E402
from tavernbench._host.faults import Fault  # noqa: E402
from tavernbench._host.folder import format_output  # noqa: E402
from tavernbench._host.signatures import Signature  # noqa: E402
from tavernbench._host.tables import Database  # noqa: E402

ORIGINAL = {"a": {key: {"n": 1, "tags": []} for key in "xyz"}, "b": {"x": {"n": 2.0, "tags": [3]}}}


@dataclasses.dataclass
class Box:
    value: object


def fresh(n):
    return {"n": n, "tags": []}


def edit(record, n):
    if record:
        heapq.heappush(record["tags"], n)


USES = [
    lambda db, table, key, n: edit(table[key], n),
    lambda db, table, key, n: edit(table.get(key), n),
    lambda db, table, key, n: edit(table.setdefault(key, fresh(n)), n),
    lambda db, table, key, n: edit(table.pop(key), n),
    lambda db, table, key, n: table.pop(key, None),
    lambda db, table, key, n: edit(table.popitem()[1], n),
    lambda db, table, key, n: [edit(record, n) for record in table.values()],
    lambda db, table, key, n: [edit(record, n) for _, record in table.items()],
    lambda db, table, key, n: [edit(record, n) for record in list(reversed(table.values()))[:1]],
    lambda db, table, key, n: edit(dict(table).get(key), n),
    lambda db, table, key, n: edit({**table}.get(key), n),
    lambda db, table, key, n: edit(table.copy().get(key), n),
    lambda db, table, key, n: edit(copy.copy(table).get(key), n),
    lambda db, table, key, n: edit(copy.deepcopy(db)["a"].get(key), n),
    lambda db, table, key, n: edit((table | {}).get(key), n),
    lambda db, table, key, n: edit(({} | table).get(key), n),
    lambda db, table, key, n: edit((lambda **records: records.get(key))(**table), n),
    lambda db, table, key, n: table[key].update(n=[1, 1.0, True][n % 3]),
    lambda db, table, key, n: table.update({key: fresh(n)}, w=fresh(n)),
    lambda db, table, key, n: table.__ior__({key: fresh(n)}),
    lambda db, table, key, n: table.__setitem__(key, table["x"]),
    lambda db, table, key, n: table.__delitem__(key),
    lambda db, table, key, n: table.clear(),
    lambda db, table, key, n: db.update({"bc"[n % 2]: table if n < 2 else dict(table)}),
    lambda db, table, key, n: db.pop("b"),
    lambda db, table, key, n: [isinstance(table, dict), key in table, len(table), sorted(table), repr(table)],
    lambda db, table, key, n: [
        table == ORIGINAL["a"],
        dataclasses.asdict(Box(table)),
        pickle.loads(pickle.dumps(table)),
    ],
]


def laid_over(changes):
    db = copy.deepcopy(ORIGINAL)
    for name, key, text in changes:
        if text is None:
            del db[name][key]
        else:
            db.setdefault(name, {})[key] = json.loads(text)
    return db


def records_of(db):
    return {(name, key): json.dumps(record) for name, table in db.items() for key, record in table.items()}


def outcome(use, db, name, key, n):
    try:
        return json.dumps(use(db, db[name], key, n))
    except KeyError as error:
        return repr(error)


class DatabaseTest(unittest.TestCase):
    def setUp(self):
        self.database = Database(
            {name: [(key, json.dumps(record)) for key, record in table.items()] for name, table in ORIGINAL.items()}
        )

    def test_reports_any_use_as_plain_dicts_would_show_it(self):
        for seed in range(2000):
            choose, changes = random.Random(seed), []
            for _ in range(3):
                plain, db = laid_over(changes), self.database.reset(changes)
                for _ in range(choose.randrange(6)):
                    use, *step = choose.choice(USES), choose.choice("aabc"), choose.choice("wxyz"), choose.randrange(4)
                    self.assertEqual(outcome(use, db, *step), outcome(use, plain, *step), f"seed {seed}")
                changes += self.database.changes()
                self.assertEqual(records_of(laid_over(changes)), records_of(plain), f"seed {seed}")
            self.assertEqual(json.dumps(self.database.reset([])), json.dumps(ORIGINAL), f"seed {seed}")

    def test_a_record_kept_from_an_earlier_call_is_no_part_of_a_later_one(self):
        kept = self.database.reset([])["a"]["x"]
        db = self.database.reset([])
        edit(kept, 1)
        self.assertEqual(db, ORIGINAL)

    def test_refuses_an_id_that_is_not_a_string(self):
        self.database.reset([])["a"][4] = {}
        self.assertRaisesRegex(Fault, r"Use str\(id\)", self.database.changes)


class Speed(enum.Enum):
    SLOW = "slow"
    FAST = "fast"


class Leg(TypedDict):
    seats: int
    speed: Speed


class SignatureTest(unittest.TestCase):
    def test_gives_a_schema_and_converts_what_fits_it(self):
        @tool(write=True)
        def book(
            db: OnlyForTypeCheckers,  # noqa: F821
            legs: list[Leg],
            price: Annotated[float, "In dollars."],
            anything,
            *,
            bags: int | None = None,
            extras: Optional[dict[str, bool]] = None,  # noqa: UP045
            cabin: Literal["economy", "first"] = "economy",
        ):
            return price

        signature = Signature(book)
        leg = {"seats": {"type": "integer"}, "speed": {"type": "string", "enum": ["slow", "fast"]}}
        closed = {"type": "object", "additionalProperties": False}
        properties = {
            "legs": {"type": "array", "items": {**closed, "properties": leg, "required": ["seats", "speed"]}},
            "price": {"type": "number", "description": "In dollars."},
            "anything": {},
            "bags": {"anyOf": [{"type": "integer"}, {"type": "null"}]},
            "extras": {"anyOf": [{"type": "object", "additionalProperties": {"type": "boolean"}}, {"type": "null"}]},
            "cabin": {"type": "string", "enum": ["economy", "first"], "default": "economy"},
        }
        self.assertEqual(
            signature.schema, {**closed, "properties": properties, "required": ["legs", "price", "anything"]}
        )
        given = {"legs": [{"seats": 2.0, "speed": "fast"}], "price": 5, "bags": 1.0, "extras": None}
        converted = {"legs": [{"seats": 2, "speed": Speed.FAST}], "price": 5.0, "bags": 1, "extras": None}
        self.assertEqual(repr(signature.convert(given)), repr(converted))
        self.assertEqual(book({}, [], 3.5, None), 3.5)

    def test_reads_both_styles_of_docstring(self):
        def google(db, card, note):
            """Freeze a card.

            Ask first.

            Args:
                card (str): The id,
                    such as: c1.
                note: Why.

            Returns:
                card: The card.
            """

        def sphinx(db, card, note):
            """Freeze a card.

            Ask first.

            :param str card: The id,
                such as: c1.
            :param note: Why.
            :returns: The card.
            """

        for signature in map(Signature, (google, sphinx)):
            self.assertEqual(signature.description, "Freeze a card.\n\nAsk first.")
            described = {"card": {"description": "The id, such as: c1."}, "note": {"description": "Why."}}
            self.assertEqual(signature.schema["properties"], described)

    def test_says_what_cannot_become_a_schema(self):
        def dated(db, day: datetime.date): ...

        for function, says in [
            (dated, '"day": datetime.date is not a JSON type'),
            (lambda: None, "no parameter for the database"),
            (lambda db, **rest: None, "Use named parameters"),
        ]:
            with self.subTest(says):
                self.assertRaisesRegex(Fault, says, Signature, function)


class OutputTest(unittest.TestCase):
    def test_writes_the_usual_classes_as_json(self):
        result = Box([decimal.Decimal("1.50"), datetime.date(2024, 5, 1), Speed.FAST, None])
        self.assertEqual(format_output(result), '{"value":["1.50","2024-05-01","fast",null]}')
