"""What many GETs in a for-each cost, beside a plain httpx loop that keeps its connection.

Run with `.venv/bin/python -m benchmarks.gets [SIZE...]`. Each run is real and stored. The server is another process on
loopback, so the CPU time is the client's alone. It numbers the connections that it accepts.
"""

import json
import statistics
import sys
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from multiprocessing import Pipe, Process
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import httpx

from builder.app import App
from builder.files.workflows import load_workflow
from builder.settings import Settings

SIZES = (1_000, 10_000)
ROUNDS = 3
HOST = "127.0.0.1"
WORKFLOW = """
sayflow: 1
inputs: {address: text, ids: list}
steps:
  - id: each
    kind: for_each
    items: "{{ inputs.ids }}"
    steps: [{id: get, kind: http, url: "{{ inputs.address }}/{{ each.item }}"}]
    collect: "{{ get.json }}"
  - {id: result, kind: output, after: [each], values: {replies: "{{ each.results }}"}}
"""


class CountingHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1
    accepted = 0

    def setup(self) -> None:
        super().setup()
        CountingHandler.accepted += 1
        self.number = CountingHandler.accepted

    def do_GET(self) -> None:
        body = json.dumps({"id": int(self.path[1:]), "connection": self.number}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def serve(port: Connection) -> None:
    ThreadingHTTPServer.request_queue_size = 128
    with ThreadingHTTPServer((HOST, 0), CountingHandler) as server:
        port.send(server.server_port)
        server.serve_forever()


def measure(read: Callable[[int], list[dict[str, int]]], size: int) -> tuple[float, int]:
    """The CPU seconds, and the connections used."""
    start = process_time()
    replies = read(size)
    seconds = process_time() - start
    if [reply["id"] for reply in replies] != list(range(size)):
        raise SystemExit("The replies are wrong.")
    return seconds, len({reply["connection"] for reply in replies})


def main() -> None:
    ours, theirs = Pipe()
    Process(target=serve, args=(theirs,), daemon=True).start()
    address, workflow = f"http://{HOST}:{ours.recv()}", load_workflow(WORKFLOW, "The workflow")
    with (
        TemporaryDirectory() as folder,
        App(Settings(data=Path(folder), allow_hosts=HOST)) as app,
        httpx.Client(trust_env=False) as client,
    ):

        def in_a_run(size: int) -> list[dict[str, int]]:
            run = app.engine.start(workflow, {"address": address, "ids": list(range(size))})
            return app.engine.execute(run.run_id).outputs["replies"]  # type: ignore[return-value]

        def in_a_loop(size: int) -> list[dict[str, int]]:
            return [client.get(f"{address}/{id}").json() for id in range(size)]

        for read in (in_a_run, in_a_loop):
            read(10)  # loads what a first request loads
        print("   GETs  connections   CPU s  httpx loop s  times the loop")
        for size in list(map(int, sys.argv[1:])) or SIZES:
            rounds = [(*measure(in_a_run, size), measure(in_a_loop, size)[0]) for _ in range(ROUNDS)]
            cpu, connections, plain = map(statistics.median, zip(*rounds, strict=True))
            print(f"{size:7,} {connections:12,} {cpu:7.2f} {plain:13.2f} {cpu / plain:15.1f}", flush=True)


if __name__ == "__main__":
    main()
