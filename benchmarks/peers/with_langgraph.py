"""LangGraph with its SQLite checkpointer: steps that add one, and a chat that is resumed, answered and paused."""

import operator
import sqlite3
import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypedDict
from uuid import uuid4

from langgraph.channels.delta import DeltaChannel
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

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


class Counter(TypedDict):
    n: int


class WholeChat(TypedDict):
    messages: Annotated[list[Message], operator.add]


def _extended(known: list[Message], writes: list[list[Message]]) -> list[Message]:
    return [*known, *(message for write in writes for message in write)]


class DeltaChat(TypedDict):
    messages: Annotated[list[Message], DeltaChannel(_extended)]


def new_thread() -> dict[str, Any]:
    return {"configurable": {"thread_id": uuid4().hex}, "recursion_limit": 2 * STEPS}


def main(folder: Path, channel: str) -> None:
    database = folder / "langgraph.db"
    connection = sqlite3.connect(database, check_same_thread=False)
    saver = SqliteSaver(connection)

    graph = StateGraph(Counter).add_sequence([(f"s{n}", lambda state: {"n": state["n"] + 1}) for n in range(STEPS)])
    chain = graph.add_edge(START, "s0").compile(checkpointer=saver)

    def run_chain() -> None:
        expect(chain.invoke({"n": 0}, new_thread(), durability="sync")["n"], STEPS)

    graph = StateGraph(DeltaChat if channel == "delta" else WholeChat)
    graph.add_node("ask", lambda state: {"messages": [interrupt("next?"), *messages(1)]})
    chat = graph.add_edge(START, "ask").add_edge("ask", "ask").compile(checkpointer=saver)

    figures = {"step": measure(run_chain, CHAINS, database, per=STEPS)}
    for size in HISTORIES:
        thread = new_thread()
        chat.invoke({"messages": messages(size)}, thread, durability="sync")
        turn = partial(chat.invoke, Command(resume=messages(1)[0]), thread, durability="sync")
        figures[f"turn at {size}"] = measure(turn, TURNS, database)
        expect(len(chat.get_state(thread).values["messages"]), size + 2 * (TURNS + 1))
    expect_durable(connection)
    report(figures)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
