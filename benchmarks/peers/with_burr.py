"""Burr with its SQLite persister on WAL. Each turn loads the application from the database, as a request would."""

import sys
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any
from uuid import uuid4

from burr.core import ApplicationBuilder, action
from burr.core.graph import GraphBuilder
from burr.core.persistence import SQLitePersister

from benchmarks.peers.work import (
    CHAINS,
    HISTORIES,
    STEPS,
    TURNS,
    Message,
    expect,
    expect_durable,
    measure,
    messages,
    report,
)


def add_one(state: Any) -> Any:
    return state.update(n=state["n"] + 1)


def answer(state: Any, said: Message) -> Any:
    return state.update(messages=[*state["messages"], said, *messages(1)])


def main(folder: Path) -> None:
    database = folder / "burr.db"
    store = SQLitePersister(db_path=str(database))
    store.connection.execute("PRAGMA journal_mode=WAL")
    store.initialize()

    def load(graph: Any, app_id: str, entry: str, first_state: dict[str, object]) -> Any:
        builder = ApplicationBuilder().with_graph(graph).with_identifiers(app_id=app_id)
        builder = builder.initialize_from(store, True, default_state=first_state, default_entrypoint=entry)
        return builder.with_state_persister(store).build()

    names = [f"s{n}" for n in range(STEPS)]
    steps = dict.fromkeys(names, action(reads=["n"], writes=["n"])(add_one))
    chain = GraphBuilder().with_actions(**steps).with_transitions(*pairwise(names)).build()
    ask = action(reads=["messages"], writes=["messages"])(answer)
    chat = GraphBuilder().with_actions(ask=ask).with_transitions(("ask", "ask")).build()

    def run_chain() -> None:
        expect(load(chain, uuid4().hex, "s0", {"n": 0}).run(halt_after=names[-1:])[2]["n"], STEPS)

    def turn(app_id: str, history: list[Message] | None = None) -> None:
        load(chat, app_id, "ask", {"messages": history}).run(halt_after=["ask"], inputs={"said": messages(1)[0]})

    figures = {"step": measure(run_chain, CHAINS, database, per=STEPS)}
    for size in HISTORIES:
        app_id = uuid4().hex
        turn(app_id, messages(size - 2))
        figures[f"turn at {size}"] = measure(partial(turn, app_id), TURNS, database)
        expect(len(load(chat, app_id, "ask", {}).state["messages"]), size + 2 * (TURNS + 1))
    expect_durable(store.connection)
    report(figures)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
