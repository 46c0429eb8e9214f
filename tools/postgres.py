"""A throwaway PostgreSQL cluster, in a temporary folder and on a free port of loopback.

`python -m tools.postgres` prints its URL and runs until interrupted. `python -m tools.postgres COMMAND...` runs the
command with the URL in SAYFLOW_TEST_DATABASE_URL, on a cluster that trades durability for speed.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from secrets import token_hex
from tempfile import mkdtemp
from typing import Self

HOMES = ("usr/lib/postgresql/*/bin", "usr/pgsql-*/bin", "opt/homebrew/opt/postgresql*/bin")
UNPRIVILEGED = "nobody"  # PostgreSQL refuses to run as root
SETTINGS = {"listen_addresses": "127.0.0.1", "unix_socket_directories": "", "max_connections": "300"}
NOT_DURABLE = {"fsync": "off", "full_page_writes": "off", "autovacuum": "off"}


def binaries() -> Path:
    on_path = [Path(found).resolve()] if (found := shutil.which("initdb")) else []
    installed = [path for home in HOMES for path in sorted(Path("/").glob(f"{home}/initdb"), reverse=True)]
    if not (candidates := on_path + installed):
        raise SystemExit("PostgreSQL's initdb was not found. Install PostgreSQL, or put its programs on the path.")
    return candidates[0].parent


class TemporaryPostgres:
    """Entering it makes and starts it; leaving it removes all of it. `url` names an empty database."""

    def __init__(self, *, durable: bool = True) -> None:
        self._programs, self._password = binaries(), token_hex(16)
        self._user = UNPRIVILEGED if os.geteuid() == 0 else None
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port: int = probe.getsockname()[1]
        self._settings = {**SETTINGS, **({} if durable else NOT_DURABLE), "port": str(self.port)}
        self.url = f"postgresql://sayflow:{self._password}@127.0.0.1:{self.port}/postgres"

    def __enter__(self) -> Self:
        self.folder = Path(mkdtemp(prefix="sayflow-postgres-"))
        try:
            (self.folder / "password").write_text(self._password)
            if self._user:
                for path in (self.folder, self.folder / "password"):
                    shutil.chown(path, self._user)
            self._run(
                "initdb", "-U", "sayflow", "--pwfile=password", "-A", "scram-sha-256", "-EUTF8", "--no-locale", "-N"
            )
            with (self.folder / "data" / "postgresql.conf").open("a") as file:
                file.writelines(f"{name} = '{value}'\n" for name, value in self._settings.items())
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_error: object) -> None:
        with suppress(RuntimeError):  # it may be stopped already
            self.stop(crash=True)
        shutil.rmtree(self.folder)

    def start(self) -> None:
        """Returns once it takes connections."""
        self._run("pg_ctl", "start", "--wait", "--log=log")

    def stop(self, *, crash: bool = False) -> None:
        """After a `crash`, the next start has to recover from the write-ahead log."""
        self._run("pg_ctl", "stop", "--wait", f"--mode={'immediate' if crash else 'fast'}")

    def restart(self, *, crash: bool = False) -> None:
        self.stop(crash=crash)
        self.start()

    def _run(self, program: str, *arguments: str) -> None:
        command = [str(self._programs / program), "-D", "data", *arguments]
        done = subprocess.run(command, cwd=self.folder, user=self._user, capture_output=True, text=True)
        if done.returncode:
            log = self.folder / "log"
            raise RuntimeError(f"{program} failed: {done.stderr}{log.read_text()[-2000:] if log.exists() else ''}")


def main(command: list[str]) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), TemporaryPostgres(durable=not command) as cluster:
        if command:
            return subprocess.run(command, env={**os.environ, "SAYFLOW_TEST_DATABASE_URL": cluster.url}).returncode
        print(cluster.url, flush=True)
        signal.pause()
    return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
