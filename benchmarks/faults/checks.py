"""What must be true afterwards. Each check yields what is wrong."""

from collections.abc import Iterator, Mapping, Sequence

from benchmarks.faults.clients import Builder, Client
from benchmarks.faults.receiver import CALLS, ITEM_WRITES
from benchmarks.faults.stage import Stage
from contract.shape import digest

WRITES = CALLS[1:]
ENDED_WELL = ("succeeded", "partial_succeeded")
HELD = "needs_reconciliation"


def standing(stage: Stage) -> dict[str, str]:
    """Each real run's status, once none is under way."""
    stage.until(
        "every run ends or holds",
        lambda: not stage.ask("SELECT 1 FROM runs WHERE status IN ('running', 'waiting') AND NOT is_test"),
    )
    return dict(stage.ask("SELECT run_id, status FROM runs WHERE NOT is_test"))


def runs(stage: Stage, acknowledged: Mapping[int, str], *, may_hold: bool) -> Iterator[str]:
    statuses, outputs = standing(stage), dict(stage.ask("SELECT run_id, outputs FROM runs"))
    if len(statuses) != len(acknowledged):
        yield f"{len(acknowledged)} runs were asked for, and {len(statuses)} are stored."
    for number, run_id in acknowledged.items():
        status, arrived = statuses.get(run_id, "lost"), [stage.receiver.writes[number, call] for call in WRITES]
        if max(arrived) > 1:
            yield f"Run {number} wrote twice: its writes arrived {arrived} times."
        elif status in ENDED_WELL and (min(arrived) == 0 or outputs[run_id] != {"n": number}):
            yield f"Run {number} succeeded with {outputs[run_id]}, and its writes arrived {arrived} times."
        elif status not in ENDED_WELL and not (may_hold and status == HELD):
            yield f"Run {number} is {status}."


def items(stage: Stage, count: int) -> Iterator[str]:
    for item in range(count):
        if (arrived := [stage.receiver.items[item, call] for call in ITEM_WRITES]) != [1] * len(ITEM_WRITES):
            yield f"The writes for item {item} arrived {arrived} times."


def resolve(client: Client) -> int:
    """Answer each held write as a person would, by looking at the receiver. Gives how many there were."""
    count = 0
    while HELD in standing(client.stage).values():
        for item in client.call("GET", "/inbox")["items"]:
            has_arrived = f"{item['run_id']}-{digest([item['step'], item['path']])}" in client.stage.receiver.keys
            client.call("POST", f"/runs/{item['run_id']}/resolve", {"outcome": "done" if has_arrived else "retry"})
            count += 1
    return count


def sessions(stage: Stage, builders: Sequence[Builder]) -> Iterator[str]:
    for builder in builders:
        id = builder.view["id"]
        finished = "SELECT client_id FROM turns WHERE session_id = %s AND client_id IS NOT NULL AND result IS NOT NULL"
        if [client_id for (client_id,) in stage.ask(f"{finished} ORDER BY number", id)] != builder.acknowledged:
            yield f"Session {id} did not take each acknowledged turn once."
        stored, seen = builder.call("GET", f"/sessions/{id}/frames")["frames"], builder.frames
        if seen != stored or [frame["seq"] for frame in seen] != list(range(1, len(seen) + 1)):
            yield f"Session {id} has {len(stored)} frames, and its socket gave {[frame['seq'] for frame in seen]}."
        errors = [frame["card"] for frame in stored if frame["kind"] == "card" and frame["card"]["kind"] == "error"]
        if errors or len(builder.call("GET", f"/workflows/{builder.view['workflow_id']}/versions")["versions"]) != 1:
            yield f"Session {id} did not publish once and without an error: {builder.view['state']} {errors}"


def leftovers(stage: Stage) -> Iterator[str]:
    stage.until("no job is left", lambda: not stage.ask("SELECT 1 FROM procrastinate_jobs"))
    if stage.receiver.writes[0, WRITES[0]]:
        yield "A test really sent its write."
    for name, log in stage.logs().items():
        if "Exception in thread" in log:
            yield f"A thread of {name} died:\n{log[log.index('Exception in thread') :][:2000]}"
