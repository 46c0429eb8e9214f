"""Starts Sayflow again and again until it has nothing left to do, and prints how often it died.

A step whose name begins with `fatal` kills the process; only the first time, if it ends in `once`. One named `slow`
takes longer than that. It forks, so that no start pays for importing.
"""

import os
import signal
import time

from builder.app import App
from builder.engine.execution import attempts
from builder.settings import Settings
from builder.store import backlog

MOST_DEATHS = 12


def call(visit, plain=attempts._call):
    name = visit.node.step.id
    time.sleep(0.1 if name.startswith("fatal") else 0.4 if name == "slow" else 0)
    if name.startswith("fatal") and not (name.endswith("once") and has_died_at(name)):
        os.kill(os.getpid(), signal.SIGKILL)
    return plain(visit)


def has_died_at(name):
    mark = Settings().data / name
    found = mark.exists()
    mark.touch()
    return found


def live():
    with App(Settings(allow_hosts="127.0.0.1")) as app:
        app.recover()
        while True:
            with app.db.read() as connection:
                if not (backlog.count(connection, "running") or backlog.pending_turns(connection)):
                    return
            time.sleep(0.02)


if __name__ == "__main__":
    attempts._call = call
    deaths = 0
    while deaths < MOST_DEATHS:
        if (child := os.fork()) == 0:
            signal.alarm(60)
            live()
            os._exit(0)
        if (code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) != -signal.SIGKILL:
            break
        deaths += 1
    print(deaths, code)
