"""The faults. Each waits for work under way, strikes, and gives what it really hit."""

import signal
from collections import Counter
from collections.abc import Callable, Sequence
from random import Random
from time import sleep

from benchmarks.faults.clients import Builder
from benchmarks.faults.stage import Node, Stage

RUNS_OF = "SELECT run_id FROM runs WHERE status = 'running' AND token > 0 AND NOT is_test AND owner LIKE ANY(%s)"
TURNS_OF = """
    SELECT id FROM sessions JOIN turn_claims ON session_id = id WHERE pending_turn IS NOT NULL AND owner LIKE ANY(%s)
"""
LEASES_OF = "SELECT owner FROM leases WHERE until > timezone('UTC', clock_timestamp()) AND owner LIKE ANY(%s)"
LISTENERS = "FROM pg_stat_activity WHERE query = 'LISTEN sayflow'"
AT_WORK = 3  # runs under way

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

    def __init__(
        self, stage: Stage, chance: Random, builders: Sequence[Builder], start_run: Callable[[], None]
    ) -> None:
        self._stage, self._chance, self._builders, self._start_run = stage, chance, builders, start_run
        self.in_motion = False  # the receiver answers just before the fault, which then lands among commits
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
        self._take_aim()
        was_killed = worker.end() == -signal.SIGKILL
        self._count_work_of(worker)
        self.done["workers killed"] += was_killed
        worker.start()
        return worker.wait_until_ready

    def kill_server(self) -> Callable[[], object]:
        self._busy_worker()
        server = self._stage.until("a socket is open", self._server_with_sockets)
        self._take_aim()
        self.done["servers killed"] += server.end() == -signal.SIGKILL
        server.start()
        return server.wait_until_ready

    def freeze_worker(self) -> Callable[[], object]:
        """It wakes when others have taken all that it had, and finds the answers that it was waiting for."""
        worker = self._busy_worker()
        self._take_aim()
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
        self._take_aim()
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
        """One that has runs, and a turn as well if there is such a one."""

        def busiest() -> Node | None:
            order = self._chance.sample(self._stage.workers, len(self._stage.workers))
            if with_runs := [worker for worker in order if self._stage.ask(RUNS_OF, worker.owners())]:
                return max(with_runs, key=lambda worker: bool(self._stage.ask(TURNS_OF, worker.owners())))
            self._start_run()  # on a slow machine leases run out by themselves, and the servers take all there is
            return None

        hanging = "SELECT 1 FROM runs WHERE status = 'running' AND token > 0 AND is_test = %s"
        self._stage.until("runs are under way", lambda: len(self._stage.ask(hanging, False)) >= AT_WORK)
        self._stage.until("a test is under way", lambda: self._stage.ask(hanging, True))
        return self._stage.until("a worker has runs", busiest)

    def _take_aim(self) -> None:
        if self.in_motion:
            self._stage.receiver.answering.set()
            sleep(self._chance.uniform(0, 0.2))

    def _server_with_sockets(self) -> Node | None:
        in_use = {builder.server for builder in self._builders}
        found = [server for server in self._stage.servers if server.address in in_use]
        return self._chance.choice(found) if found else None

    def _count_work_of(self, worker: Node) -> bool:
        runs, turns = (len(self._stage.ask(query, worker.owners())) for query in (RUNS_OF, TURNS_OF))
        self.done.update({"runs that such a worker had": runs, "turns that such a worker had": turns})
        return runs > 0

    def _until_none(self, query: str, worker: Node) -> None:
        self._stage.until(f"{worker.name} has lost all", lambda: not self._stage.ask(query, worker.owners()))
