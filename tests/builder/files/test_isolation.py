import subprocess
import sys
import threading
import time
import zipfile
from io import BytesIO

import pytest

from builder.files.contents import read_table
from builder.files.formats import format_of
from builder.files.isolation import isolated
from builder.files.notes import collect_notes
from builder.files.tables import TableSettings
from builder.files.tables.reader import MissingColumn
from builder.progress import STOP
from contract import limits
from contract.errors import BadInput, Stopped

LONG = "Sales\nitem;qty\n" + "A;1\n" * 10_000


def test_rows_notes_and_errors_come_back_from_a_worker():
    with collect_notes() as notes:
        assert read_table(LONG) == [{"item": "A", "qty": 1}] * 10_000
    assert len(notes) == 2
    with pytest.raises(MissingColumn, match="Did you mean 'qty'") as caught:
        read_table(LONG, settings=TableSettings({"qtty": "number"}))
    assert caught.value.nearest == "qty"


def test_a_reader_is_held_to_its_time_and_memory(monkeypatch):
    with pytest.raises(BadInput, match="more than the limit of 400 MB"):
        isolated(bytes.ljust, b"x", 500 * limits.MB)
    monkeypatch.setattr(limits, "READ_SECONDS", 1)
    with pytest.raises(BadInput, match="more than the limit of 1 seconds"):
        isolated(exec, "while True: pass")
    assert isolated(str.upper, "still here") == "STILL HERE"


def test_a_read_can_be_stopped(tmp_path):
    stop, begun = threading.Event(), tmp_path / "begun"

    def stop_once_begun():
        while not begun.exists():
            time.sleep(0.01)
        stop.set()

    threading.Thread(target=stop_once_begun, daemon=True).start()
    token = STOP.set(stop)
    try:
        with pytest.raises(Stopped):
            isolated(exec, f"open({str(begun)!r}, 'w').close()\nwhile True: pass")
    finally:
        STOP.reset(token)


def test_an_archive_that_unpacks_to_far_more_than_its_size_is_refused():
    with zipfile.ZipFile(file := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", b" " * (limits.UNPACKED_BYTES + 1))
    with pytest.raises(BadInput, match="unpacks to more than the limit of 20 MB"):
        format_of(file.getvalue(), "a.docx")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux is sure to hold the limit")
def test_a_reader_that_is_due_more_memory_than_the_system_allows_gets_what_it_allows():
    program = """
import resource
from builder.subprocesses.child import _limit_memory
resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**31))
_limit_memory(2**32)
assert resource.getrlimit(resource.RLIMIT_DATA)[0] == 2**31
"""
    subprocess.run([sys.executable, "-c", program], check=True)
