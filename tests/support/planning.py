"""What a model might answer the planner, for scripts."""

from builder.llm.scripted import ScriptedProvider
from tests.support.chat import BIG_EXAMPLE, BIG_GOAL, big_orders
from tests.support.scripted import use_provider

READING = {"summary": "Keep the big orders.", "requirements": ["Keep the orders over 100"]}


def plan_of(workflow=None, **more):
    workflow = workflow or big_orders()
    return {
        "title": "Big orders",
        "inputs": workflow.get("inputs", {}),
        "steps": workflow["steps"],
        "coverage": {"1": [workflow["steps"][-1]["id"]]},
        **more,
    }


def with_model(app, *turns, then=None):
    provider = ScriptedProvider(*turns, then=then)
    use_provider(app, provider)
    return provider


def planned(chat, *turns, then=None, goal=BIG_GOAL, example=BIG_EXAMPLE):
    """Send the goal to a model that reads it, and then answers with these turns."""
    provider = with_model(chat.app, READING, *turns, then=then)
    chat.plan(goal, example)
    return provider


def set_threshold(value, op=">"):
    where = {"left": "{{ row.amount }}", "op": op, "right": value}
    return [{"op": "update", "step": "keep_big", "fields": {"operations": [{"op": "filter", "where": where}]}}]
