"""Keeps a pool of child processes, which start on first use."""

import inspect
import json
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from subprocess import DEVNULL, PIPE, Popen
from threading import Event, Lock, Thread
from typing import Any, TypeAlias

from builder.fair_queue import FairQueue
from builder.progress import WORKFLOW, raise_if_stopped
from builder.subprocesses import child
from contract import limits

Job: TypeAlias = Callable[[Any], Callable[[bytes], bytes]]

DEFAULT_SIZE = 4
MAX_GROWTH = 3  # The pool grows to this multiple of its size while some workflows exceed their share.
POLL_SECONDS = 0.1
LARGE_BYTES = 5 * limits.MB  # A child that handled this much is ended, to free its memory.

_ERRORS: dict[int, type[Exception]] = {
    child.OUT_OF_TIME: TimeoutError,
    -getattr(signal, "SIGPROF", 0): TimeoutError,
    child.OUT_OF_MEMORY: MemoryError,
    -signal.SIGABRT: MemoryError,  # Native libraries abort when they run out of memory.
}


class ProcessPool:
    def __init__(
        self, job: Job, setting: object = None, memory: int = limits.WORKER_MEMORY_BYTES, size: int = DEFAULT_SIZE
    ) -> None:
        """Each child calls `job(setting)` once, and answers requests with the function that it returns."""
        self._job, self._memory = [inspect.getfile(job), job.__name__, setting, memory], memory
        self._idle: list[_ChildProcess] = []
        self._size, self._lock = size, Lock()
        self._queue = FairQueue[Event](per_workflow=size, slots=size, limit=MAX_GROWTH * size)

    def ask(self, request: bytes, seconds: float, memory: int = 0) -> bytes:
        """Raises TimeoutError, MemoryError, Stopped if the step is stopped, or ChildProcessError if the child dies."""
        with self._slot():
            worker, reply = self._idle_or_new(), b""
            try:
                reply = worker.ask(json.dumps([seconds, memory or self._memory]).encode(), request)
            finally:
                if reply and len(request) + len(reply) < LARGE_BYTES and len(self._idle) < self._size:
                    self._idle.append(worker)
                else:
                    worker.end()
        if reply:
            return reply
        status = worker.process.returncode
        raise _ERRORS.get(status, ChildProcessError)(f"A worker process ended with status {status}.")

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().end()

    @contextmanager
    def _slot(self) -> Iterator[None]:
        workflow, granted = WORKFLOW.get(), Event()
        with self._lock:
            self._queue.add(workflow, granted)
            self._grant()
        try:
            while not granted.wait(POLL_SECONDS):
                raise_if_stopped()
            yield
        finally:
            with self._lock:
                if granted.is_set():
                    self._queue.done(workflow)
                else:
                    self._queue.withdraw(workflow, granted)
                self._grant()

    def _grant(self) -> None:
        while found := self._queue.next():
            found[1].set()

    def _idle_or_new(self) -> "_ChildProcess":
        with suppress(IndexError):
            while (worker := self._idle.pop()).process.poll() is not None:
                worker.end()
            return worker
        return _ChildProcess(json.dumps([sys.path, *self._job]))


class _ChildProcess:
    def __init__(self, settings: str) -> None:
        environment = {name: os.environ[name] for name in ("SYSTEMROOT", "LD_LIBRARY_PATH") if name in os.environ}
        command = [sys.executable, "-I", "-S", child.__file__, settings]
        self.process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment, start_new_session=True)
        self._replies: SimpleQueue[bytes] = SimpleQueue()
        self._reader = Thread(target=self._read, daemon=True)  # Windows cannot poll a pipe.
        self._reader.start()

    def ask(self, *messages: bytes) -> bytes:
        """Return empty bytes if the process has ended."""
        assert self.process.stdin
        with suppress(OSError):
            child.send(self.process.stdin, *messages)
        while True:
            with suppress(Empty):
                return self._replies.get(timeout=POLL_SECONDS)
            raise_if_stopped()

    def end(self) -> None:
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)  # This also kills any process that it started.
        self.process.kill()  # A process that is already exiting keeps its own status.
        self._reader.join()
        self.process.communicate()
        with suppress(ChildProcessError):
            while sys.platform != "win32":  # As a container's first process, we inherit the child's children.
                os.waitpid(-self.process.pid, 0)

    def _read(self) -> None:
        assert self.process.stdout
        try:
            while reply := child.receive(self.process.stdout):
                self._replies.put(reply)
        finally:
            self._replies.put(b"")
