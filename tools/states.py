"""The end of docs/architecture.md, drawn from the state machine."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from transitions.extensions import GraphMachine

from contract.machine import edges
from contract.states import WORKING, PcState
from tools.markdown import codes, table

EDGES = list(edges())
MOST_SOURCES_DRAWN = 3

SECTION = """\
## States

Generated from `contract/machine.py` by `make generate`. The move table is the only authority on what may follow what.

A *waiting* state rests until someone acts. A *working* state, shaded below, runs by itself as the action `proceed`.
An [action](reference.md#actions) ends in an outcome, which leads to the next state. An action that the table does not
give a state is refused, and changes nothing.

### Diagram

Arrows from waiting states name the action, and those from working states the outcome. Moves that stay in place are left
out. The actions that many states share are drawn from `execution` alone: {shared}.

```mermaid
{diagram}
```

### Moves

{moves}
"""


def section() -> str:
    sources = Counter(action for action, _ in {(edge.action, edge.source) for edge in EDGES})
    widespread = {action for action, count in sources.items() if count > MOST_SOURCES_DRAWN}
    shared = sorted(widespread - {"proceed", "run_test"})
    moves = table(("in", "action", "outcome → next state"), _rows())
    return SECTION.format(shared=codes(shared), diagram=_diagram(shared), moves=moves)


def _diagram(shared: list[str]) -> str:
    drawn = dict.fromkeys(
        (edge.move if edge.source in WORKING else edge.action, edge.source.name, edge.dest.name)
        for edge in EDGES
        if edge.source is not edge.dest and (edge.action not in shared or edge.source is PcState.execution)
    )
    machine: Any = GraphMachine(
        states=[state.name for state in PcState],
        initial=PcState.capability_check.name,
        transitions=[list(arrow) for arrow in drawn],
        auto_transitions=False,
        graph_engine="mermaid",
    )
    arrows = [line for line in machine.get_graph().draw(None).splitlines() if "-->" in line]  # without its styles
    shading = ["  classDef working fill:#dbe4ff,color:#000", f"  class {','.join(sorted(WORKING))} working"]
    return "\n".join(["stateDiagram-v2", *arrows, *shading])


def _rows() -> Iterator[tuple[str, str, str]]:
    """States in which an action has the same outcomes share a row."""
    outcomes: dict[tuple[PcState, str], list[str]] = defaultdict(list)
    for state in PcState:
        for edge in EDGES:
            if edge.source is state:
                dest = "same state" if edge.dest is state else f"`{edge.dest}`"
                outcomes[state, edge.action].append("stay" if edge.move == "stay" else f"{edge.move} → {dest}")
    alike: dict[tuple[str, str], list[PcState]] = defaultdict(list)
    for (state, action), ends in outcomes.items():
        alike[action, "; ".join(ends)].append(state)
    waiting = [state for state in PcState if state not in WORKING]
    for (action, where), states in sorted(alike.items(), key=lambda row: len(row[1]) > MOST_SOURCES_DRAWN):
        yield "every waiting state" if states == waiting else codes(states), f"`{action}`", where
