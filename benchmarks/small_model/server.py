"""A real llama.cpp server with a small model, on a free port. It tests the wire, model steps and tool calls."""

import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

import httpx
from platformdirs import user_cache_path

STARTING_SECONDS = 120
TEMPLATE = Path(__file__).with_name("tools.jinja")


def program() -> str:
    if found := shutil.which(os.environ.get("LLAMA_SERVER", "llama-server")):
        return found
    raise RuntimeError("llama-server was not found. Install llama.cpp, or set LLAMA_SERVER to the program's path.")


def weights() -> Path:
    """Made on first use, from a 3.4 GB download."""
    path = user_cache_path("sayflow", ensure_exists=True) / "smollm2-1.7b.gguf"
    if not path.exists():
        from benchmarks.small_model.convert import convert

        convert(path)
    return path


@contextmanager
def serving(context: int = 8192, threads: int = 1) -> Iterator[str]:
    """Its address, once it is ready."""
    command = [program(), "-m", weights(), "-c", context, "-t", threads, "-np", 1, "--seed", 1, "--flash-attn", "off"]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command += ["--host", "127.0.0.1", "--port", port, "--jinja", "--chat-template-file", TEMPLATE]
    address = f"http://127.0.0.1:{port}"
    with TemporaryFile() as log, subprocess.Popen(list(map(str, command)), stdout=log, stderr=log) as process:
        try:
            if not _comes_up(process, address):
                log.seek(0)
                raise RuntimeError(f"llama-server did not start:\n{log.read()[-2000:].decode(errors='replace')}")
            yield address
        finally:
            process.kill()


def _comes_up(process: subprocess.Popen[bytes], address: str) -> bool:
    deadline = time.monotonic() + STARTING_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if httpx.get(f"{address}/health", trust_env=False).is_success:
                return True
        time.sleep(0.2)
    return False
