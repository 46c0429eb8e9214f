"""How many turns a second are replayed.

Run with `.venv/bin/python -m benchmarks.replay`. It takes the recordings of tests/recordings that replay to their end.
Each figure is the median of its rounds, in CPU time, beside a plain YAML load of the same files in the same rounds.
"""

import statistics
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from time import process_time

import yaml

from builder.files.yaml_reader import LOADER
from builder.sessions.recordings import load_recording
from builder.sessions.replay import replay

ROUNDS = 15
FOLDER = Path(__file__).parents[1] / "tests/recordings"
SCALE = "yaml.load alone"


def main() -> None:
    every = (path.read_text(encoding="utf-8") for path in sorted(FOLDER.rglob("*.yaml")))
    texts = [text for text in every if replay(load_recording(text, "A recording")) is None]
    recordings = [load_recording(text, "A recording") for text in texts]
    turns = sum(len(recording.turns) for recording in recordings)
    work: dict[str, Callable[[], object]] = {
        SCALE: lambda: [yaml.load(text, LOADER) for text in texts],
        "replay": lambda: [replay(recording) for recording in recordings],
        "read and replay": lambda: [replay(load_recording(text, "A recording")) for text in texts],
    }
    seconds = defaultdict(list)
    for _ in range(ROUNDS):
        for name, do in work.items():
            start = process_time()
            do()
            seconds[name].append(process_time() - start)
    print(f"{len(texts)} recordings, {turns} turns, {sum(map(len, texts)) // 1000} kB")
    medians = {name: statistics.median(taken) for name, taken in seconds.items()}
    for name, median in medians.items():
        print(f"{name:16} {turns / median:7,.0f} turns a second   {median / medians[SCALE]:.2f} times the load's time")


if __name__ == "__main__":
    main()
