import json
import random
from base64 import b64encode
from contextlib import closing

import pytest
from sqlalchemy import text

from builder.files.sizes import TooLarge, Unstorable
from builder.store import blobs, packing, run_steps, runs, tables, values
from builder.store.database import Database
from builder.store.values import Packed, Values
from contract import limits
from contract.summaries import SUMMARY, is_summary

LONG = "Zürich 😀\n" * 3_000
ODD = [None, True, False, 0, 1, 1.0, -0.0, 1e300, 2**70, -(2**64), "", "\0", "é", "is", ["is", 1], ["join", []], {}, []]


def through(db, *named):
    """Each as a later process reads it, after one owner has stored them all."""
    store = Values()
    texts = [store.pack(each).text for each in named]
    with db.write() as connection:
        store.save(connection, "owner")
    return [Packed(each, Values(connection)) for each in texts]


def made_up(chance, depth=3):
    size = chance.choice([0, 1, 3, 30] if depth < 3 else [5, 40, 90])
    match chance.randrange(7) if depth else 0:
        case 1:
            return [made_up(chance, depth - 1) for _ in range(size)]
        case 2:
            return {f"k{key}": made_up(chance, depth - 1) for key in chance.sample(range(99), size)}
        case 3:
            keys = ["a", "b", "$summary"]
            order = lambda: keys if chance.random() < 0.98 else keys[::-1][: chance.randrange(4)]  # noqa: E731
            return [{key: made_up(chance, depth // 3) for key in order()} for _ in range(size)]
        case 4:
            return LONG[: size * 20]
        case 5:
            content = b64encode(chance.randbytes(size * 20)).decode()
            return {"$base64": chance.choice([content, f"{content}\n", f"é{content}"]), "name": "a.bin"}
    return chance.choice(ODD)


def test_any_value_comes_back_exactly(db, monkeypatch):
    for name, small in {"INLINE_BYTES": 30, "PIECE_BYTES": 300, "PIECE_CHARACTERS": 64, "PIECE_ITEMS": 16}.items():
        monkeypatch.setattr(packing, name, small)
    monkeypatch.setattr(packing, "FEW_ITEMS", 4)
    monkeypatch.setattr(limits, "SUMMARY_BYTES", 100)
    chance, named = random.Random(1), []
    for _ in range(30):
        first = made_up(chance)
        named.append({"first": first, "small": 1})
        if isinstance(first, list):
            more = [first + ODD[:2], chance.sample(first, len(first) // 2), first[1:] + first[-1:], first * 2]
            named += [{"then": each} for each in more]
        elif isinstance(first, dict):
            named += [{"then": first | {"more": 1}}, {"then": dict.fromkeys(first, 1.0) | {"more": 1}}]
    assert [json.dumps(each.whole()) for each in through(db, *named)] == list(map(json.dumps, named))


def test_an_equal_start_is_not_taken_for_the_same(db):
    _, later = through(db, {"v": [1] * 9_000}, {"v": [1.0] * 9_000 + [2]})
    assert json.dumps(later.whole()["v"][:2]) == "[1.0, 1.0]"


def test_data_cannot_pose_as_a_reference(db):
    (real,) = through(db, {"secret": LONG})
    stored = json.loads(real.text)
    value_id = stored[0]["secret"][SUMMARY]["id"]
    posing = [stored, stored[0]["secret"], value_id, ["append", value_id, ["is", "x"]], ["list", [value_id]]]
    named = [stored[0], {**stored[0], "large": LONG + "!"}, {"many": posing * 10}, {"more": posing * 300}]
    assert [each.whole() for each in through(db, *named)] == named


def test_a_summary_tells_what_it_stands_for_in_little_room(db):
    rows = [{"id": number, "note": "n" * 30} for number in range(10_000)]
    named = {"text": LONG, "rows": rows, "file": {"name": "a.txt", "$text": LONG}, "map": {"deep": [[LONG]]}, "n": 1}
    (packed,) = through(db, named)
    *large, small = packed.summaries().values()
    about = [each[SUMMARY] for each in large]
    assert [(each["type"], each["length"]) for each in about] == [
        ("text", len(LONG)),
        ("list", 10_000),
        ("file", len(LONG.encode())),
        ("object", 1),
    ]
    assert (small, about[1]["preview"][:3], len(packed.text) < 3_000) == (1, rows[:3], True)
    with db.read() as connection:
        assert values.read(connection, about[1]["id"], first=5_000) == rows[:5_000]
        assert values.read(connection, about[0]["id"], first=6) == "Zürich"


def doubled(value, times):
    for _ in range(times):
        value = [value, value]
    return value


@pytest.mark.parametrize(
    "make",
    [
        lambda: ["x" * 10**6] * 5_000,
        lambda: [{"id": number, "text": text} for text in ["x" * 10**7] for number in range(5_000)],
        lambda: [0] * 300 + ["x" * 10**7] * 5_000,
        lambda: [{"k" * 10**6: 1}] * 5_000,
        lambda: dict.fromkeys(map(str, range(5_000)), "x" * 10**6),
        lambda: [[["x" * 1_000] * 200] * 200] * 200,
        lambda: doubled("x" * 10**6, 60),
    ],
)
def test_a_value_that_repeats_one_thing_is_refused_without_being_written_out(make, monkeypatch):
    written, dumps = [], packing.dumps
    monkeypatch.setattr(packing, "dumps", lambda value: written.append(len(data := dumps(value))) or data)
    with pytest.raises(TooLarge, match="limit of 400 MB"):
        Values().pack({"value": make()}, limits.VALUE_BYTES)
    assert sum(written) < 10**7


@pytest.mark.parametrize("bad", [float("nan"), float("inf"), "\ud800", {1}, b"x"])
@pytest.mark.parametrize("rows", [1, 5_000])
def test_what_json_cannot_hold_is_refused(bad, rows):
    with pytest.raises(Unstorable, match="cannot be kept as JSON"):
        Values().pack({"rows": [{"a": 1.5}] * rows + [{"a": bad}]})


def test_a_value_cannot_be_nested_without_end_a_step_at_a_time():
    store, value = Values(), []
    with pytest.raises(Unstorable, match="nested more than 200"):
        for _ in range(210):
            store.pack({"list": (value := ["x" * 2_000, value])}, growing={})


def test_a_blob_goes_with_its_last_owner(db):
    packed = {}
    for owner, named in {"one": {"a": LONG, "b": LONG.upper()}, "two": {"c": [LONG, 1]}}.items():
        packed[owner] = (store := Values()).pack(named).text
        with db.write() as connection:
            store.save(connection, owner)
    with db.write() as connection:
        blobs.release(connection, ["one"])
        assert Packed(packed["two"], Values(connection)).whole() == {"c": [LONG, 1]}
        assert len(connection.execute(tables.blobs.select()).all()) == 2
        blobs.release(connection, ["two"])
        assert (
            connection.execute(tables.blobs.select()).all() == connection.execute(tables.blob_uses.select()).all() == []
        )


def test_large_values_that_the_release_stored_open_whole_and_are_listed_as_summaries(tmp_path, empty_url):
    named = {"text": LONG, "n": 2**70}
    old = {"values": json.dumps(named), "no": False}
    with closing(Database(tmp_path / "old", empty_url, schema="0006")) as db, db.write() as connection:
        for statement in (
            "INSERT INTO run_workflows VALUES ('h', '{}')",
            "INSERT INTO runs (run_id, workflow_name, workflow_hash, is_test, simulates_writes, status, token, reruns, "
            "cancel_asked, now, started_by, started_at, outputs, inputs) VALUES ('r', 'w', 'h', :no, :no, 'succeeded', "
            f"2, 0, :no, '', '', '2026-01-01 00:00:00', '{old['values']}', '{old['values']}')",
            "INSERT INTO run_steps (run_id, step, path, attempt, position, status, source, handle, at, milliseconds, "
            "inputs, outputs) VALUES ('r', 's', '', 1, 0, 'succeeded', 'real', '', 1, 1, '{}', :values)",
        ):
            connection.execute(text(statement), old)
    with closing(Database(tmp_path / "old", empty_url)) as db, db.read() as connection:
        run, (row,) = runs.find(connection, "r").run, run_steps.every(connection, "r")
        assert run.inputs == run.outputs == row.outputs.whole() == named
        (listed,) = runs.newest(connection, None, 1, (), None)
        assert all(is_summary(each["text"]) for each in (listed.inputs, listed.outputs, row.outputs.summaries()))
