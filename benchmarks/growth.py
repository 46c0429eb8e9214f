"""How validating, comparing and running a workflow grow with its steps: `python -m benchmarks.growth`.

Time is the least CPU time of a few rounds, each on a workflow that no cache has seen. Memory is Python's own peak.
"""

import tracemalloc
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

from builder.app import App
from builder.settings import Settings
from contract.workflow.definition import Workflow
from contract.workflow.diff import changes
from contract.workflow.validate import validate

SMALL, LARGE, ROUNDS = 250, 1_000, 5

Work = Callable[[], object]
_fresh = count()


def ladder(size: int) -> Workflow:
    """Each step follows and reads the two before it, and also reads the first."""
    mark = f"w{next(_fresh)}_"
    steps: list[dict[str, object]] = [{"id": f"{mark}0", "kind": "template", "text": "x"}]
    for number in range(1, size - 1):
        before = [f"{mark}{n}" for n in range(max(0, number - 2), number)]
        text = "".join(f"{{{{ {id}.text | length }}}}" for id in (*before, f"{mark}0"))
        steps.append({"id": f"{mark}{number}", "kind": "template", "after": before, "text": text})
    last = f"{mark}{size - 2}"
    steps.append({"id": "end", "kind": "output", "after": [last], "values": {"text": f"{{{{ {last}.text }}}}"}})
    return Workflow.model_validate({"steps": steps})


def validating(size: int) -> Work:
    return partial(validate, ladder(size))


def comparing(size: int) -> Work:
    before = ladder(size)
    steps = [step if n % 10 else step.model_copy(update={"title": "New"}) for n, step in enumerate(before.steps)]
    return partial(changes, before, before.model_copy(update={"steps": steps}))


def comparing_reversed(size: int) -> Work:
    before = ladder(size)
    return partial(changes, before, before.model_copy(update={"steps": before.steps[::-1]}))


def running(app: App, size: int) -> Work:
    workflow = ladder(size)

    def run() -> None:
        if (outputs := app.engine.execute(app.engine.start(workflow, {}).run_id).outputs) != {"text": "331"}:
            raise SystemExit(f"The run gave {outputs}.")

    return run


def seconds(work: Work) -> float:
    began = process_time()
    work()
    return process_time() - began


def peak_bytes(work: Work) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main() -> None:
    print(f"{'':32} ms at {LARGE:,}   time and memory, as multiples of those at {SMALL} (linear is {LARGE // SMALL})")
    with TemporaryDirectory() as folder, App(Settings(data=Path(folder))) as app:
        jobs: dict[str, Callable[[int], Work]] = {
            "validate": validating,
            "diff, a tenth changed": comparing,
            "diff, the order reversed": comparing_reversed,
            "validate, compile and run": partial(running, app),
        }
        for name, job in jobs.items():
            small, large = (min(seconds(job(size)) for _ in range(ROUNDS)) for size in (SMALL, LARGE))
            less, more = (peak_bytes(job(size)) for size in (SMALL, LARGE))
            print(f"{name:32} {large * 1000:11.0f} {large / small:6.1f} {more / less:6.1f}")


if __name__ == "__main__":
    main()
