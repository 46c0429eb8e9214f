"""The end of docs/architecture.md, drawn from the state machine."""

from collections import Counter
from typing import Any

from transitions.extensions import GraphMachine

from contract.machine import edges
from contract.states import WORKING, PcState

EDGES = list(edges())
MOST_SOURCES_DRAWN = 3

SECTION = """\
## States

Generated from `contract/machine.py`, which explains the machine and has every move. Shaded states run by themselves,
and their arrows name outcomes; the other arrows name [actions](reference.md#actions). Actions that many states share
are drawn from `execution` alone.

```mermaid
{diagram}
```
"""


def section() -> str:
    sources = Counter(action for action, _ in {(edge.action, edge.source) for edge in EDGES})
    widespread = {action for action, count in sources.items() if count > MOST_SOURCES_DRAWN}
    shared = sorted(widespread - {"proceed", "run_test"})
    return SECTION.format(diagram=_diagram(shared))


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
