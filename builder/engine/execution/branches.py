"""Runs independent branches at the same time, and ends as running them in order would."""

from collections import ChainMap
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from typing import TYPE_CHECKING

from builder.engine.errors import StepError, Suspended
from builder.engine.program import StepNode
from builder.engine.result import Result
from builder.engine.threads import step_threads

if TYPE_CHECKING:
    from builder.engine.execution.runner import GraphPass


def run_side_by_side(walk: "GraphPass", nodes: Sequence[StepNode]) -> None:
    """None of the nodes writes or sets a variable, so only their edges order them."""
    fork = _Fork(walk, nodes)
    flying: dict[Future[Result], tuple[int, int]] = {}  # with the node's place, and its share of the threads
    with step_threads(walk.width, walk.runner.job.monitor, "branch") as threads:
        while (ready := fork.run_quick_steps()) or flying:
            free = walk.width - sum(share for _, share in flying.values())
            for place in ready[:free]:
                node = fork.waiting.pop(place)
                share = max(1, free // len(ready)) if node.body or node.step.skills() else 1
                scope = ChainMap(dict(walk.scope.maps[0]), *walk.scope.maps[1:])  # this thread goes on adding to it
                flying[threads.submit(walk.settle, node, scope, share)] = place, share
            for future in wait(flying, return_when=FIRST_COMPLETED).done:
                fork.end(flying.pop(future)[0], future.result)
    fork.finish()


class _Fork:
    def __init__(self, walk: "GraphPass", nodes: Sequence[StepNode]) -> None:
        self._walk, self._nodes = walk, nodes
        self.waiting = dict(enumerate(nodes))
        self._undecided = {node.step.id for node in nodes}
        self._ends: dict[int, Result | StepError | Suspended] = {}
        self._first_failure = len(nodes)

    def run_quick_steps(self) -> list[int]:
        """Gives the places of the slow steps that could begin."""
        ready = []
        for place, node in list(self.waiting.items()):
            if place > self._first_failure or any(source in self._undecided for source, _ in node.edges):
                continue
            if not self._walk.reaches(node):
                self._undecided.remove(self.waiting.pop(place).step.id)
            elif node.is_slow:
                ready.append(place)
            else:
                self.end(place, partial(self._walk.settle, self.waiting.pop(place), self._walk.scope, 1))
        return ready

    def end(self, place: int, outcome: Callable[[], Result]) -> None:
        try:
            self._ends[place] = result = outcome()
        except Suspended as suspended:
            self._ends[place] = suspended
        except StepError as error:
            self._ends[place] = error
            self._first_failure = min(place, self._first_failure)
        else:
            self._walk.leave(self._nodes[place], result)
            self._undecided.remove(self._nodes[place].step.id)

    def finish(self) -> None:
        for place in sorted(self._ends):
            end = self._ends[place]
            if isinstance(end, Exception):
                raise end
            self._walk.keep(self._nodes[place], end)
