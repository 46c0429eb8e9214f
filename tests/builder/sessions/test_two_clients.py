"""Two people, or two tabs, on one workflow. Each acts on the revision that it last saw."""

import random
from itertools import count

import pytest

from contract.shape import without_defaults
from contract.workflow.steps import walk
from tests.support.chat import Chat, retitle
from tests.support.graphs import out, say, step

START = {
    "inputs": {"x": {"type": "number"}},
    "steps": [
        say("a", "a"),
        say("b", "b"),
        step("each", "for_each", items=[1], steps=[say("inner", "inner")]),
        out("{{ inputs.x }}"),
    ],
    "notes": [{"id": "note", "text": "note"}],
    "examples": [{"name": "unfit", "inputs": {"x": "so that each test ends at the form"}}],
}
FIXED = ("each", "out", "x", "unfit")
MINE, THEIRS = ({"name": name, "inputs": {"x": n}} for n, name in enumerate(("Mine", "Theirs")))


def facts(workflow):
    """All that these clients can change, each under a key of its own. Nothing of the merge is used here."""
    found = {}
    for one in walk(workflow.steps):
        found |= {("step", one.id): True, ("title", one.id): one.title, ("text", one.id): getattr(one, "text", "")}
        found |= {("wire", edge, one.id): True for edge in one.after}
    found |= {("note", note.id): note.text for note in workflow.notes}
    found |= {("input", name): given.description for name, given in workflow.inputs.items()}
    for example in workflow.examples:
        found |= {("given", example.name): example.inputs, ("expected", example.name): example.expect}
    return found


def changed(before, after):
    return {key: after.get(key, "gone") for key in before | after if before.get(key, "gone") != after.get(key, "gone")}


def things(keys):
    return {name for key in keys for name in key[1:]} - {"out"}


class Client:
    def __init__(self, chat, dice, numbers):
        self.chat, self.dice, self.numbers = chat, dice, numbers
        self.seen, self.made = chat.draft, []

    def choose(self, history):
        """An action, and what it is meant to change."""
        dice, seen, workflow = self.dice, self.seen.revision, self.seen.workflow
        kind = dice.choice(["step", "step", "wire", "note", "input", "example", "form", "form", "undo", "restore"])
        if kind in ("undo", "restore"):
            base = self.made.pop() if kind == "undo" and self.made else seen
            number = base - 1 if kind == "undo" and base > 1 else dice.randint(max(1, base - 3), base)
            return {"kind": "restore", "revision": number, "base": base}, changed(history[base], history[number])
        data = without_defaults(workflow)
        ops = self.step_ops(kind, data) if kind in ("step", "wire") else self.list_ops(kind, data)
        meant = changed(facts(workflow), facts(type(workflow).model_validate(data)))
        if kind == "form":
            return {"kind": "provide_testdata", "revision": seen, "examples": data["examples"]}, meant
        return {"kind": "edit_draft", "revision": seen, "ops": ops}, meant

    def step_ops(self, kind, data):
        dice, fresh = self.dice, f"n{next(self.numbers)}"
        each, last = (next(one for one in data["steps"] if one["id"] == name) for name in ("each", "out"))
        parent, siblings = (None, data["steps"]) if kind == "wire" or dice.random() < 0.7 else ("each", each["steps"])
        free = [one for one in siblings if one["id"] not in (*FIXED, "inner")]
        how = dice.choice(["add", "title", "text", "remove"]) if free else "add"
        if how == "add":
            siblings.append(say(fresh, fresh))
            return [{"op": "add", "step": siblings[-1], "parent": parent}]
        one, wires = dice.choice(free), last.setdefault("after", [])
        if kind == "wire":
            op = "disconnect" if one["id"] in wires else "connect"
            (wires.remove if op == "disconnect" else wires.append)(one["id"])
            return [{"op": op, "source": one["id"], "target": "out"}]
        if how == "remove":
            siblings.remove(one)
            last["after"] = [edge for edge in wires if edge != one["id"]]
            return [{"op": "remove", "step": one["id"]}]
        one[how] = fresh
        return [{"op": "update", "step": one["id"], "fields": {how: fresh}}]

    def list_ops(self, kind, data):
        """As the page does it: the whole list is sent."""
        dice, number = self.dice, next(self.numbers)
        fresh, field = f"n{number}", {"note": "notes", "input": "inputs"}.get(kind, "examples")
        items = data.setdefault(field, [])
        if kind == "input":
            name = dice.choice([fresh, *items])
            items[name] = {**items.get(name, {"required": False}), "description": fresh}
        elif dice.random() < 0.4 or not (free := [one for one in items if one.get("name") not in FIXED]):
            items.append({"id": fresh, "text": ""} if kind == "note" else {"name": fresh, "inputs": {"x": number}})
        elif dice.random() < 0.3:
            items.remove(dice.choice(free))
        elif kind == "note":
            dice.choice(free)["text"] = fresh
        else:
            dice.choice(free).update(
                dice.choice([{"inputs": {"x": number}}, {"expect": {"result": {"$present": True}}}])
            )
        return [{"op": "update", "fields": {field: items}}]


@pytest.mark.parametrize("sessions", [1, 2])
@pytest.mark.parametrize("seed", range(2))
def test_two_clients_editing_in_any_order_never_lose_an_accepted_edit(chat, app, seed, sessions):
    dice, numbers = random.Random(seed * 2 + sessions), count(1)
    chat.open(START)
    second = Chat(app, session_id=chat.id) if sessions == 1 else chat.beside()
    clients, history, merged = (
        [Client(one, dice, numbers) for one in (chat, second)],
        {1: facts(chat.draft.workflow)},
        0,
    )
    for _ in range(40):
        client = dice.choice(clients)
        action, meant = client.choose(history)
        if action["kind"] == "provide_testdata" and "provide_testdata" not in client.chat.offers:
            client.chat.act("run_test")
        before, base = chat.draft, action.get("base", action["revision"])
        client.chat.act(**action)
        after = chat.draft
        then, now = history[before.revision], history.setdefault(after.revision, facts(after.workflow))

        unseen = changed(history[base], then)
        both = {key: value for key, value in (then | meant).items() if value != "gone"}
        if after.revision > before.revision:
            assert now == both, f"{action} changed what it was not meant to"
            assert all(meant[key] == unseen[key] for key in meant.keys() & unseen.keys()), f"{action} overwrote"
        elif now != both:
            assert things(meant) & things(unseen), f"{action} was refused, though nothing that it concerns had changed"
        if after.revision > before.revision:
            client.made.append(after.revision)
            merged += bool(unseen)
        if dice.random() < 0.5:
            client.seen = after
    assert merged >= 10


def at_the_form(chat):
    return chat.open(START | {"examples": []}).act("run_test")


def names(chat):
    return [example.name for example in chat.draft.workflow.examples]


def save_examples(chat, *examples):
    return chat.edit([{"op": "update", "fields": {"examples": examples}}])


def test_the_form_keeps_an_example_that_was_saved_since_it_was_shown(chat):
    revision = at_the_form(chat).card("form").revision
    save_examples(chat.beside(), THEIRS)
    chat.act("provide_testdata", revision=revision, examples=[MINE])
    assert (names(chat), chat.state) == (["Mine", "Theirs"], "review")


def test_test_data_that_names_no_revision_was_made_from_the_last_form(chat):
    save_examples(at_the_form(chat).beside(), THEIRS)
    assert names(chat.act("provide_testdata", examples=[MINE])) == ["Mine", "Theirs"]


def test_conflicting_test_data_is_refused_with_the_form_open_and_can_then_overwrite(chat):
    unfit = START["examples"][0]
    chat.open(START).act("run_test")
    save_examples(chat.beside(), unfit | {"inputs": {"x": 1}}, THEIRS)
    mine = {"revision": 1, "examples": [unfit | {"inputs": {"x": 2}}]}
    for outdated in (None, 1):
        chat.act("provide_testdata", **mine, overwrite=outdated)
        assert (chat.state, chat.draft.revision, chat.canvas.revision) == ("await_testdata", 2, 2)
        assert "the example “unfit”" in chat.cards()[-1].message
    chat.act("provide_testdata", **mine, overwrite=2)
    assert [example.inputs for example in chat.draft.workflow.examples] == [{"x": 2}, THEIRS["inputs"]]


def test_an_edit_from_a_tab_that_missed_frames_is_merged(chat):
    late = chat.open(START).message("edit_draft", revision=1, ops=retitle("a", "Late"))
    chat.edit(retitle("b", "Early"))
    assert chat.submit(late).kind == "accepted"
    assert [one.title for one in chat.settle().draft.workflow.steps[:2]] == ["Late", "Early"]


@pytest.mark.parametrize("more", [{"revision": 9}, {"revision": 2**40}, {"revision": 1, "exact": True}])
def test_an_edit_from_no_revision_or_an_exact_one_from_an_old_revision_is_refused(chat, more):
    draft = chat.open(START).edit(retitle("b", "Early")).draft
    answer = chat.send("edit_draft", ops=retitle("a", "Late"), **more)
    assert answer.kind == "refused" or chat.settle().card("error")
    assert chat.draft == draft


def test_an_example_from_a_stale_tab_follows_a_renamed_input(chat):
    chat.open(START).edit([{"op": "update", "fields": {"inputs": {"y": {"type": "number"}}}}])
    chat.act("edit_draft", revision=1, ops=[{"op": "update", "fields": {"examples": [MINE]}}])
    assert chat.draft.workflow.examples[0].inputs == {"y": 0}
    assert chat.act("run_test").card("test_result").report.verdict == "ran"


def test_saving_one_example_from_a_browser_leaves_the_numbers_of_the_others(chat):
    chat.open(START | {"examples": [{"inputs": {"x": 1.0}}, {"inputs": {"x": 0}}]})
    save_examples(chat, {"inputs": {"x": 1}}, {"inputs": {"x": False}})
    assert [repr(example.inputs["x"]) for example in chat.draft.workflow.examples] == ["1.0", "False"]


def test_renaming_an_example_in_a_browser_leaves_its_numbers(chat):
    chat.open(START | {"examples": [{"inputs": {"x": [1.0, 2.0]}}]})
    save_examples(chat, {"name": "renamed", "inputs": {"x": [1, 3, 4]}})
    assert repr(chat.draft.workflow.examples[0].inputs["x"]) == "[1.0, 3, 4]"
