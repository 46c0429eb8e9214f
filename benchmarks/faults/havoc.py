"""The faults. Each waits for work under way, strikes, and gives what it really hit."""

import signal
from collections import Counter
from collections.abc import Callable, Sequence
from random import Random

from benchmarks.faults.clients import Builder
from benchmarks.faults.stage import Node, Stage

RUNS_OF = "SELECT run_id FROM runs WHERE status = 'running' AND token > 0 AND NOT is_test AND owner LIKE ANY(%s)"
TURNS_OF = """
    SELECT id FROM sessions JOIN turn_claims ON session_id = id WHERE pending_turn IS NOT NULL AND owner LIKE ANY(%s)
"""
LEASES_OF = "SELECT owner FROM leases WHERE until > timezone('UTC', clock_timestamp()) AND owner LIKE ANY(%s)"
LISTENERS = "FROM pg_stat_activity WHERE query = 'LISTEN sayflow'"
AT_WORK = 3  # runs that a worker must have, to be worth striking

KINDS = (
    "workers killed",
    "servers killed",
    "workers frozen past their lease",
    "workers drained",
    "PostgreSQL restarts",
    "sockets cut",
    "listeners cut",
)


class Havoc:
    """A fault is called while the receiver stalls, and gives what to do once it answers again."""

    def __init__(self, stage: Stage, chance: Random, builders: Sequence[Builder]) -> None:
        self._stage, self._chance, self._builders = stage, chance, builders
        self.done = Counter(dict.fromkeys(KINDS, 0))
        self.faults: list[Callable[[], Callable[[], object]]] = [
            self.kill_worker,
            self.kill_server,
            self.freeze_worker,
            self.restart_postgres,
            self.cut_and_drain,
        ]

    def kill_worker(self) -> Callable[[], object]:
        worker = self._busy_worker()
        was_killed = worker.end() == -signal.SIGKILL
        self._count_work_of(worker)
        self.done["workers killed"] += was_killed
        worker.start()
        return worker.wait_until_ready

    def kill_server(self) -> Callable[[], object]:
        self._busy_worker()
        server = self._one_of(self._stage.servers, "a socket is open", self._has_sockets)
        self.done["servers killed"] += server.end() == -signal.SIGKILL
        server.start()
        return server.wait_until_ready

    def freeze_worker(self) -> Callable[[], object]:
        """It wakes when others have taken all that it had, and finds the answers that it was waiting for."""
        worker = self._busy_worker()
        worker.send(signal.SIGSTOP)
        had_runs = self._count_work_of(worker)

        def thaw() -> None:
            for query in (LEASES_OF, RUNS_OF, TURNS_OF):
                self._until_none(query, worker)
            worker.send(signal.SIGCONT)
            self._stage.until("it has a new lease", lambda: self._stage.ask(LEASES_OF, worker.owners()))
            self.done["workers frozen past their lease"] += had_runs

        return thaw

    def restart_postgres(self) -> Callable[[], object]:
        """The answers come while it is down, or half of the time just after."""
        self._busy_worker()
        (before,) = self._stage.ask("SELECT pg_postmaster_start_time()")
        self._stage.postgres.stop(crash=self.done["PostgreSQL restarts"] % 2 == 0)
        if self._chance.random() < 0.5:
            self._stage.receiver.answering.set()
        self._stage.postgres.start()
        self.done["PostgreSQL restarts"] += self._stage.ask("SELECT pg_postmaster_start_time()") != [before]
        return lambda: None

    def cut_and_drain(self) -> Callable[[], object]:
        worker = self._busy_worker()
        self.done["sockets cut"] += self._stage.until(
            "a socket is open", lambda: sum(builder.cut() for builder in self._builders)
        )
        self._stage.until("somebody listens", lambda: self._stage.ask(f"SELECT pid {LISTENERS}"))
        self._stage.receiver.answering.set()
        ended = self._stage.ask(f"SELECT pg_terminate_backend(pid) {LISTENERS}")
        self.done["listeners cut"] += sum(was_ended for (was_ended,) in ended)
        owners = worker.owners()
        self.done["workers drained"] += worker.end(signal.SIGTERM) == 0 and not self._stage.ask(LEASES_OF, owners)
        worker.start()
        return worker.wait_until_ready

    def _busy_worker(self) -> Node:
        """Any run will do once the work has spread, and is hanging."""
        hanging = "SELECT 1 FROM runs WHERE status = 'running' AND token > 0 AND NOT is_test"
        self._stage.until("runs are under way", lambda: len(self._stage.ask(hanging)) >= AT_WORK)
        return self._one_of(
            self._stage.workers, "a worker has runs", lambda worker: bool(self._stage.ask(RUNS_OF, worker.owners()))
        )

    def _one_of(self, nodes: list[Node], what: str, fits: Callable[[Node], bool]) -> Node:
        order = self._chance.sample(nodes, len(nodes))
        return self._stage.until(what, lambda: next(filter(fits, order), None))

    def _has_sockets(self, server: Node) -> bool:
        return any(builder.server == server.address for builder in self._builders)

    def _count_work_of(self, worker: Node) -> bool:
        runs, turns = (len(self._stage.ask(query, worker.owners())) for query in (RUNS_OF, TURNS_OF))
        self.done.update({"runs that such a worker had": runs, "turns that such a worker had": turns})
        return runs > 0

    def _until_none(self, query: str, worker: Node) -> None:
        self._stage.until(f"{worker.name} has lost all", lambda: not self._stage.ask(query, worker.owners()))
