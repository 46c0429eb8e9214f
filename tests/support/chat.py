"""A conversation with the real application, and the goals and workflows that tests of it share."""

import json
from uuid import uuid4

from sqlalchemy import select

from builder.store.tables import TRANSIENT, metadata

GOAL = "Drop the refunded orders, total the amount per region, highest first"
ORDERS = "order,region,amount,status\n1,East,10,paid\n2,West,30,paid\n3,East,5.5,paid\n4,East,99,refunded"
TOTALS = [{"region": "West", "total": 30}, {"region": "East", "total": 15.5}]
EXAMPLE = {"inputs": {"orders": ORDERS}, "expect": {"totals": TOTALS}}

BIG_GOAL = "Keep the orders where amount is over 100"
AMOUNTS = [{"id": 1, "amount": 50}, {"id": 2, "amount": 150}, {"id": 3, "amount": 300}]
BIG_EXAMPLE = {"inputs": {"orders": AMOUNTS}, "expect": {"big": AMOUNTS[1:]}}


def big_orders(column="amount", examples=(BIG_EXAMPLE,)):
    where = {"left": f"{{{{ row.{column} }}}}", "op": ">", "right": 100}
    keep = {"rows": "{{ inputs.orders }}", "operations": [{"op": "filter", "where": where}]}
    return {
        "name": "big-orders",
        "inputs": {"orders": {"type": "list"}},
        "steps": [
            {"id": "keep_big", "kind": "table", **keep},
            {"id": "result", "kind": "output", "after": ["keep_big"], "values": {"big": "{{ keep_big.rows }}"}},
        ],
        "examples": list(examples),
    }


def fetching(url, method="GET", examples=({"expect": {"status": 200}},)):
    return {
        "name": "fetching",
        "steps": [
            {"id": "call", "kind": "http", "method": method, "url": url},
            {"id": "result", "kind": "output", "after": ["call"], "values": {"status": "{{ call.status }}"}},
        ],
        "examples": list(examples),
    }


def retitle(step, title):
    return [{"op": "update", "step": step, "fields": {"title": title}}]


def stored(app):
    """Every row of every table, to show that something changed nothing."""
    with app.db.read() as connection:
        lasting = (table for table in metadata.sorted_tables if table.info != TRANSIENT)  # a lease renews itself
        return {table.name: connection.execute(select(table)).all() for table in lasting}


class Chat:
    def __init__(self, app, workflow_id=None, session_id=None):
        self.app = app
        self.id = session_id or app.sessions.create(workflow_id).id

    @property
    def view(self):
        return self.app.sessions.view(self.id)

    @property
    def state(self):
        return self.view.state

    @property
    def offers(self):
        return {offer.action: offer for offer in self.view.offers}

    @property
    def draft(self):
        return self.app.workflows.draft(self.view.workflow_id)

    @property
    def frames(self):
        return self.app.sessions.frames(self.id)

    @property
    def canvas(self):
        return [frame for frame in self.frames if frame.kind == "canvas"][-1]

    def cards(self, kind=None):
        return [frame.card for frame in self.frames if frame.kind == "card" and kind in (None, frame.card.kind)]

    def card(self, kind):
        return self.cards(kind)[-1]

    def message(self, kind, **fields):
        """As the page would send it: with the version seen and the offer's arguments."""
        view = self.view
        arguments = next((offer.arguments for offer in view.offers if offer.action == kind), {})
        return {"id": uuid4().hex, "version": view.version, "action": {"kind": kind, **arguments, **fields}}

    def submit(self, message):
        return self.app.sessions.submit(self.id, json.dumps(message), "tester")

    def send(self, kind, **fields):
        return self.submit(self.message(kind, **fields))

    def act(self, kind, **fields):
        answer = self.send(kind, **fields)
        assert answer.kind == "accepted", answer.error
        return self.settle()

    def settle(self):
        assert not self.app.sessions.settle(self.id, timeout=60).busy
        return self

    def edit(self, ops):
        return self.act("edit_draft", revision=self.draft.revision, ops=ops)

    def plan(self, goal=GOAL, example=EXAMPLE):
        return self.act("send_goal", goal=goal, examples=[example])

    def build(self, goal=GOAL, example=EXAMPLE):
        return self.plan(goal, example).act("approve_plan")

    def open(self, workflow):
        return self.act("open_workflow", workflow=workflow)

    def beside(self):
        """Another session on the same workflow, with the draft open."""
        other = Chat(self.app, self.view.workflow_id)
        return other.open(self.draft.workflow.model_dump(mode="json"))
