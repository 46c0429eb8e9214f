"""How long a table takes to become a document, beside the bare library given the same cells.

Run with `.venv/bin/python -m benchmarks.documents`, or name other numbers of rows. A figure is the least of its rounds,
in processor time, within one process. The bare library parses no Markdown, and fits nothing to a page.
"""

import io
import json
import sys
from collections.abc import Callable
from functools import partial
from time import process_time
from typing import Any

import docx
import pptx
from matplotlib.figure import Figure

from benchmarks.code_step import orders
from builder.files.writers import draw, write_document
from builder.files.writers.markdown_text import markdown_table
from builder.files.writers.typesetting import font_rule, typeset
from contract.workflow.data_steps import ChartStep

SIZES = (20, 2_000)
ROUNDS = 2


def bare_pdf(rows: list[Any]) -> None:
    cells = ",".join(json.dumps(str(cell)) for row in rows for cell in row.values())
    typeset(f"{font_rule('')}#table(columns: 5, {cells})", {}, pdf_tags=False)


def bare_docx(rows: list[Any]) -> None:
    table = (document := docx.Document()).add_table(0, 5)
    for row in rows:
        for cell, value in zip(table.add_row().cells, row.values(), strict=True):
            cell.text = str(value)
    document.save(io.BytesIO())


def bare_pptx(rows: list[Any]) -> None:
    deck: Any = pptx.Presentation()
    for at in range(0, len(rows), 10):
        table = deck.slides.add_slide(deck.slide_layouts[5]).shapes.add_table(10, 5, 0, 0, 10**6, 10**6).table
        for cell, value in zip(
            table.iter_cells(), (v for row in rows[at : at + 10] for v in row.values()), strict=False
        ):
            cell.text = str(value)
    deck.save(io.BytesIO())


def bare_chart(rows: list[Any]) -> None:
    (figure := Figure((8, 4.5))).add_subplot().plot([r["id"] for r in rows], [r["amount"] for r in rows], "o")
    figure.savefig(io.BytesIO(), dpi=144)


def ours(format: str, rows: list[Any]) -> None:
    if format == "chart":
        columns = {name: [row[name] for row in rows] for name in ("id", "amount")}
        draw("chart", ChartStep(id="chart", type="scatter", x="id", y="amount"), columns, "")
    else:
        write_document(markdown_table(rows), {}, format)


def timed(work: Callable[[list[Any]], None], size: int) -> float:
    times = []
    for round in range(ROUNDS):
        rows = orders(size * ROUNDS)[round::ROUNDS]  # Typst would remember the same rows.
        start = process_time()
        work(rows)
        times.append(process_time() - start)
    return min(times)


def main() -> None:
    print("format    rows  seconds  times the library")
    for format, bare in (("pdf", bare_pdf), ("docx", bare_docx), ("pptx", bare_pptx), ("chart", bare_chart)):
        for size in map(int, sys.argv[1:] or SIZES):
            size *= 50 if format == "chart" else 1
            seconds = timed(partial(ours, format), size)
            print(f"{format:6} {size:7,} {seconds:8.2f} {seconds / timed(bare, size):8.1f}")


if __name__ == "__main__":
    main()
