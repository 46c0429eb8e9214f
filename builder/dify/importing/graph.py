"""Turns the file's flat node and edge lists into nested graphs, and reports problems with their place in the file."""

from collections import defaultdict, deque
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import TypeAlias

from builder.dify.importing.schema import GraphSchema, NodeSchema
from builder.dify.vocabulary import FAIL_BRANCH, SOURCE
from builder.files.yaml_reader import ValuePath, format_path, line_of
from contract.errors import BadInput
from contract.wording import listing

MOST_PROBLEMS = 10  # the file is read again to find each one's line
Way: TypeAlias = tuple[str, str]  # a node and one of its outgoing handles

GRAPH: ValuePath = ("workflow", "graph")
STARTS = ("start", "trigger-webhook", "trigger-schedule", "trigger-plugin", "datasource")
BODY_STARTS = ("iteration-start", "loop-start")
CONTAINERS = ("iteration", "loop")


class CannotRun(Exception):
    """Raised with the reason why a node has to become a placeholder."""


class ImportReport:
    def __init__(self, text: str, source: str) -> None:
        self._text, self._source = text, source
        self._problems: dict[ValuePath, str] = {}
        self._remarks: dict[str, dict[str, str]] = {}

    def placed(self, place: ValuePath, sentence: str) -> str:
        line = line_of(self._text, place)
        return f"{self._source}{f', line {line}' if line else ''}, at {format_path(place)}: {sentence}"

    def problem(self, place: ValuePath, sentence: str) -> None:
        self._problems.setdefault(place, sentence)

    def remark(self, sentence: str, step: str = "", title: str = "") -> None:
        """Adds a remark. One that applies to several steps is shown once."""
        self._remarks.setdefault(sentence, {}).update({step: f"“{title or step}”"} if step else {})

    def problems(self) -> list[str]:
        found = list(self._problems.items())
        more = [f"{len(found) - MOST_PROBLEMS} more problems follow these."] if len(found) > MOST_PROBLEMS else []
        return [*(self.placed(*problem) for problem in found[:MOST_PROBLEMS]), *more]

    def remarks(self) -> list[str]:
        return [
            f"Step{'s' * (len(steps) > 1)} {listing(steps.values())}: {sentence}" if steps else sentence
            for sentence, steps in self._remarks.items()
        ]


@dataclass(frozen=True)
class Predecessors:
    """Describes what has run by the time a node begins."""

    upstream: frozenset[str] = frozenset()
    taken: frozenset[Way] = frozenset()  # in every run that gets this far
    routes: tuple[frozenset[Way], ...] = ()  # at a join, the exits taken on each route into it


@dataclass(frozen=True)
class GraphLevel:
    """Holds the reachable nodes at the top of the graph, or in one container's body."""

    order: list[NodeSchema]
    incoming: dict[str, list[Way]]
    before: dict[str, Predecessors]
    end: Predecessors


def is_note(node: NodeSchema) -> bool:
    return node.canvas_kind == "custom-note"


def handles(node: NodeSchema) -> list[str] | None:
    """Returns a node's outgoing handles, or None if only its edges define them."""

    def ids(key: str, name: str) -> list[str]:
        items = node.data.get(key)
        found = [item.get(name) for item in items if isinstance(item, dict)] if isinstance(items, list) else []
        return [str(id).lower() if isinstance(id, bool) else str(id) for id in found]

    match node.type:
        case "if-else":
            ways = [*(["true"] if node.data.get("cases") is None else ids("cases", "case_id")), "false"]
        case "question-classifier":
            ways = ids("classes", "id")
        case "human-input":
            return None
        case _:
            ways = [SOURCE]
    return [*ways, FAIL_BRANCH] if node.setting("error_strategy") == FAIL_BRANCH else ways


class NodeGraph:
    def __init__(self, graph: GraphSchema, report: ImportReport) -> None:
        self._report = report
        self.nodes: dict[str, NodeSchema] = {}
        self.places: dict[str, ValuePath] = {}
        for index, node in enumerate(graph.nodes):
            place = (*GRAPH, "nodes", index)
            if node.id in self.nodes:
                raise BadInput(report.placed((*place, "id"), f"two nodes have the id '{node.id}'."))
            self.nodes[node.id], self.places[node.id] = node, place
        self.never_skipped: set[str] = set()  # whenever their level runs
        self.owners = {id: self._owner(node) for id, node in self.nodes.items()}
        self.outgoing: dict[str, dict[tuple[str, str], ValuePath]] = defaultdict(dict)  # by handle and target
        for index, edge in enumerate(graph.edges):
            self._connect(edge.source, edge.handle, edge.target, (*GRAPH, "edges", index))

    def level(self, owner: str, outer: Predecessors) -> GraphLevel:
        starts = self._starts(owner)
        incoming = self._acyclic(starts)
        order, waiting = [], {id: len(ways) for id, ways in incoming.items()}
        queue = deque(id for id in incoming if not waiting[id])
        while queue:  # Dify runs nodes first come, first served, which sets the order of the answers
            order.append(id := queue.popleft())
            for handle, target in self.outgoing[id]:
                waiting[target] -= (id, handle) in incoming[target]
                if not waiting[target] and (id, handle) in incoming[target]:
                    queue.append(target)

        def settled(upstream: frozenset[str], taken: frozenset[Way]) -> Predecessors:
            """Adds the exits that follow from those taken: a node with one exit takes it whenever it is reached."""
            sure = set(taken)
            for id in order:
                runs = id in upstream and (not incoming[id] or not sure.isdisjoint(incoming[id]))
                if runs and handles(self.nodes[id]) == [SOURCE]:
                    sure.add((id, SOURCE))
            return Predecessors(upstream, frozenset(sure))

        before: dict[str, Predecessors] = {}
        for id in order:
            ways = incoming[id]
            upstream = outer.upstream.union(*(before[source].upstream | {source} for source, _ in ways))
            routes = tuple(before[way[0]].taken | {way} for way in ways) or (outer.taken,)
            if len(routes) == 1:
                before[id] = Predecessors(upstream, routes[0])
            else:
                before[id] = replace(settled(upstream, frozenset.intersection(*routes)), routes=routes)
        end = settled(outer.upstream | {*order}, outer.taken)
        self.never_skipped |= {id for id in order if not incoming[id] or not end.taken.isdisjoint(incoming[id])}
        return GraphLevel([self.nodes[id] for id in order], incoming, before, end)

    def _owner(self, node: NodeSchema) -> str:
        named = (node.setting("container_id"), node.parent, node.setting("iteration_id"), node.setting("loop_id"))
        return next(
            (id for id in named if id != node.id and id in self.nodes and self.nodes[id].type in CONTAINERS), ""
        )

    def _connect(self, source: str, handle: str, target: str, place: ValuePath) -> None:
        ways = handles(self.nodes[source]) if source in self.nodes else None
        if ways == [SOURCE] or (ways == [SOURCE, FAIL_BRANCH] and handle != FAIL_BRANCH):
            handle = SOURCE
        if absent := [id for id in (source, target) if id not in self.nodes or is_note(self.nodes[id])]:
            why = f"there is no node '{absent[0]}'"
        elif self.owners[source] != self.owners[target]:
            why = "it enters or leaves the body of an iteration or loop"
        elif ways is not None and handle not in ways:
            why = f"node '{source}' has no way out '{handle}'"
        else:
            self.outgoing[source].setdefault((handle, target), place)
            return
        self._report.remark(f"The edge at {format_path(place)} was left out: {why}.")

    def _starts(self, owner: str) -> list[str]:
        members = [node for id, node in self.nodes.items() if self.owners[id] == owner and not is_note(node)]
        if not owner:
            if starts := [node.id for node in members if node.type in STARTS]:
                return starts
            raise BadInput(self._report.placed((*GRAPH, "nodes"), "there is no start node."))
        named = [node.id for node in members if node.id == self.nodes[owner].setting("start_node_id")]
        return named or [node.id for node in members if node.type in BODY_STARTS or node.data.get("isIterationStart")]

    def _acyclic(self, starts: list[str]) -> dict[str, list[Way]]:
        """Returns the incoming edges of each reachable node, without those that would close a cycle."""
        incoming: dict[str, list[Way]] = {id: [] for id in starts}
        reached = list(starts)
        for source in reached:
            for handle, target in self.outgoing[source]:
                if target not in incoming:
                    reached.append(target)
                incoming.setdefault(target, []).append((source, handle))
        rank = {id: at for at, id in enumerate(reached)}
        while True:
            try:
                TopologicalSorter({id: [source for source, _ in ways] for id, ways in incoming.items()}).prepare()
            except CycleError as error:
                circle = error.args[1]
                source, target = min(pairwise(circle), key=lambda pair: rank[pair[1]])
                place = next(place for (_, to), place in self.outgoing[source].items() if to == target)
                self._report.problem(place, "this edge closes a circle, so it was left out. To repeat, use a loop.")
                incoming[target] = [way for way in incoming[target] if way[0] != source]
            else:
                return incoming
