"""A skill that only a model could have built."""

from tests.support.chat import Chat
from tests.support.planning import plan_of, planned
from tests.support.scripted import disconnect

GOAL = "Work out the longest streak of days with sales over 100, ignoring days marked holiday"
REWORDED = "Please calculate the longest streak of days with sales above 250, ignoring days that are marked closed."
CODE = """\
LEAST = 100  # a day counts over 100


def main(days):
    best = run = 0
    for day in days:
        if day["note"] == "holiday":
            continue
        run = run + 1 if day["sales"] > LEAST else 0
        best = max(best, run)
    return {"best": best}
"""
DAYS = [
    {"sales": sales, "note": note}
    for sales, note in [(150, ""), (120, ""), (0, "holiday"), (300, ""), (0, "closed"), (400, ""), (90, "")]
]
EXAMPLE = {"inputs": {"days": DAYS}, "expect": {"streak": 3}}
REWORDED_EXAMPLE = {"inputs": {"days": DAYS}, "expect": {"streak": 2}}


def streaks(code=CODE, label=None):
    values = {"streak": "{{ count.best }}", **({"label": label} if label else {})}
    count = {"title": "Count days over 100", "inputs": {"days": "{{ inputs.days }}"}, "code": code, "outputs": ["best"]}
    return {
        "inputs": {"days": {"type": "list"}},
        "steps": [
            {"id": "count", "kind": "code", **count},
            {"id": "result", "kind": "output", "after": ["count"], "values": values},
        ],
    }


def built_by_a_model(app, example=EXAMPLE, **how):
    """The chat, once the build is kept. The model is gone by then."""
    chat = Chat(app)
    planned(chat, plan_of(streaks(**how), title="Streaks"), goal=GOAL, example=example)
    chat.act("approve_plan").act("keep_draft")
    disconnect(app)
    return chat


def learn(app, **how):
    return built_by_a_model(app, **how).act("accept_learning", name="streaks")
