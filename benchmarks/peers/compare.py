"""Sayflow beside LangGraph, Burr and graphon, in one run: `make bench`.

The contestants take turns for several rounds, each in a new process on a new database, with WAL and
`synchronous=FULL`. A figure is the median of the rounds' medians, in wall time.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from tempfile import TemporaryDirectory
from typing import TypeAlias

from benchmarks.peers.work import HISTORIES, Figures

OURS, BURR, GRAPHON = "Sayflow", "Burr", "graphon"
LANGGRAPHS = {"LangGraph": "whole", "LangGraph, delta channel": "delta"}
SHORT, LONG = (f"turn at {size}" for size in HISTORIES)

Results: TypeAlias = dict[str, dict[str, Figures]]  # by contestant, then by work


def run_once(python: str, module: str, *arguments: str) -> dict[str, Figures]:
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("SAYFLOW_", "LANG"))}
    with TemporaryDirectory(dir=".") as folder:  # the system's folder may be in memory, where a commit is free
        command = [python, "-m", f"benchmarks.peers.{module}", folder, *arguments]
        printed = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True, timeout=600).stdout
    figures: dict[str, Figures] = json.loads(printed.splitlines()[-1])
    return figures


def medians(rounds: list[dict[str, Figures]]) -> dict[str, Figures]:
    return {
        work: {unit: statistics.median(each[work][unit] for each in rounds) for unit in figures}
        for work, figures in rounds[0].items()
    }


def print_figures(results: Results) -> None:
    print(f"{'':26}{'ms a step':>12}{'ms a ' + SHORT:>20}{'ms a ' + LONG:>20}{'bytes a long turn':>20}")
    for name, works in results.items():
        turns = [f"{works[work]['ms']:20.2f}" for work in (SHORT, LONG) if work in works]
        stored = f"{works[LONG]['bytes']:20,.0f}" if LONG in works else ""
        print(f"{name:26}{works['step']['ms']:12.3f}{''.join(turns)}{stored}")


def print_ratios(results: Results) -> None:
    def ours_over(work: str, *peers: str) -> float:
        return results[OURS][work]["ms"] / min(results[peer][work]["ms"] for peer in peers)

    ratios = [
        ("a step, over Burr's", ours_over("step", BURR), 0.5),
        ("a step, over LangGraph's", ours_over("step", *LANGGRAPHS), 0.15),
        ("a step, over graphon's", ours_over("step", GRAPHON), 0.2),
        (f"a {SHORT}, over the fastest peer's", ours_over(SHORT, BURR, *LANGGRAPHS), 1),
        (f"a {LONG}, over the fastest peer's", ours_over(LONG, BURR, *LANGGRAPHS), 0.3),
        (f"a {LONG}, over our {SHORT}", results[OURS][LONG]["ms"] / results[OURS][SHORT]["ms"], 1.2),
        (f"kB stored by a {LONG}", results[OURS][LONG]["bytes"] / 1000, 8),
    ]
    print(f"\n{'':44}{'Sayflow':>8}{'goal':>8}")
    for what, ratio, goal in ratios:
        print(f"{what:44}{ratio:8.2f}{goal:8}  {'met' if ratio <= goal else 'missed'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", required=True, help="a Python that has LangGraph and Burr")
    parser.add_argument("--graphon", required=True, help="a Python that has graphon")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    contestants = {
        OURS: (sys.executable, "with_sayflow"),
        BURR: (options.peers, "with_burr"),
        **{name: (options.peers, "with_langgraph", channel) for name, channel in LANGGRAPHS.items()},
        GRAPHON: (options.graphon, "with_graphon"),
    }
    rounds = [{name: run_once(*how) for name, how in contestants.items()} for _ in range(options.rounds)]
    results = {name: medians([each[name] for each in rounds]) for name in contestants}
    print_figures(results)
    print_ratios(results)


if __name__ == "__main__":
    main()
