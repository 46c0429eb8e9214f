"""Drops a pinned reply when the request that it answered changes."""

from contract.cards import Card, NoticeCard
from contract.env import Env
from contract.shape import replace
from contract.wording import listing
from contract.workflow.definition import Workflow
from contract.workflow.examples import pins_of, without_pins


def without_outdated_pins(env: Env, before: Workflow, after: Workflow) -> tuple[Workflow, list[Card]]:
    """`after` without the pins whose requests it changes, and a card that says which were dropped."""
    runs_alike = (before.steps, before.inputs, before.variables) == (after.steps, after.inputs, after.variables)
    has_pins = any(pins_of(turn) for example in after.examples for turn in example.turns())
    outdated = env.runs.outdated_pins(before, after) if has_pins and not runs_alike else []
    if not outdated:
        return after, []
    steps = listing(dict.fromkeys(f"“{pin.step}”" for pin in outdated))
    names = {pin.example: after.examples[pin.example].name for pin in outdated}
    examples = listing(f"“{name}”" if name else f"example {place + 1}" for place, name in names.items())
    notice = NoticeCard(
        text=f"With this change, what is pinned for {steps} in {examples} no longer answers what is asked, so it goes. "
        "A test asks anew where it can; otherwise pin a new reply under Examples."
    )
    return replace(after, examples=without_pins(after.examples, outdated)), [notice]
