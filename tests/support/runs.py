"""Small helps for tests of runs that fail, wait and go on."""

import time

from builder.store import skills
from contract.api import DecideRequest, ResolveRequest
from contract.workspace import Skill

HANG_UP = {"raw": []}


def in_turn(*replies):
    """A route that gives each reply once, and the last from then on."""
    left = list(replies)
    return lambda request: left.pop(0) if len(left) > 1 else left[0]


def attempts(engine, run, step):
    return [record.status for record in engine.detail(run.run_id).steps if record.step == step]


def decide(engine, run, decision, **fields):
    engine.controls.decide(run.run_id, DecideRequest(decision=decision, **fields), "ada")
    return engine.execute(run.run_id)


def resolve(engine, run, outcome, **fields):
    engine.controls.resolve(run.run_id, ResolveRequest(outcome=outcome, **fields), "ada")
    return engine.execute(run.run_id)


def save_skill(db, name, workflow, version=1):
    with db.write() as connection:
        skills.save(connection, Skill(name=name, version=version, workflow=workflow), "wf_test", "ada")


def eventually(look, seconds=30):
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return found
