"""For each line `RUN N` of its input, drives the run in a child that is killed at the Nth side of a commit.

It forks, so that no child pays for starting Python. It answers with the child's exit code.
"""

import os
import signal
import sys
from contextlib import contextmanager
from importlib import import_module
from itertools import count

from builder.engine import step_log
from builder.settings import Settings
from builder.store.database import Database
from contract.workflow.definition import Workflow
from tests.support.engines import open_engine

LOADED_LATE = ("builder.engine.connectors.http_client", "filelock", "httpcore", "jinja2.sandbox")


def drive(run_id, fatal):
    settings = Settings(allow_hosts="127.0.0.1")
    db, sides = Database(settings.data, settings.database_url), count()
    write = db.write

    def pass_a_side():
        if next(sides) == fatal:
            os.kill(os.getpid(), signal.SIGKILL)

    @contextmanager
    def deadly_write(only=""):
        with write(only) as connection:
            yield connection
            pass_a_side()
        pass_a_side()

    db.write = deadly_write
    with open_engine(db, settings) as engine:
        engine.follow(run_id, max_wait=30)


if __name__ == "__main__":
    for module in LOADED_LATE:
        import_module(module)
    Workflow.model_rebuild()
    step_log.BATCH_ROWS = 1  # every step commits, so there is a boundary between any two
    for line in sys.stdin:
        run_id, fatal = line.split()
        if (child := os.fork()) == 0:
            drive(run_id, int(fatal))
            os._exit(0)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
