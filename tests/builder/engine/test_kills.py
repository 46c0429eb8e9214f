import os
import signal
import subprocess
import sys
from itertools import count

import pytest

from tests.support.flows import branch, flow, for_each, get, output, post, step, wait
from tests.support.runs import resolve


@pytest.mark.skipif(not hasattr(os, "fork"), reason="It forks.")
@pytest.mark.sqlite  # on PostgreSQL each kill would have to wait for a lease to run out
def test_a_process_killed_on_either_side_of_any_commit_ends_as_if_undisturbed_and_never_writes_twice(engine, service):
    service.routes = {"GET /due": {"json": [50, 5, 70]}, "POST /invoice": lambda request: {"json": request.json + 1}}
    workflow = flow(
        get("due", f"{service.url}/due"),
        for_each(
            "each",
            "{{ due.json }}",
            branch("large", "{{ each.item }}", ">", 10),
            post("send", f"{service.url}/invoice", "{{ each.item }}", after=["large.yes"]),
            step("variables", "note", set={"receipts": "{{ vars.receipts + [send.json] }}"}),
            collect="{{ large.case }}",
        ),
        wait("rest", seconds=0.01),
        post("total", f"{service.url}/invoice", "{{ vars.receipts | sum }}"),
        output(receipts="{{ vars.receipts }}", ways="{{ each.results }}", total="{{ total.json }}"),
        variables={"receipts": []},
    )
    undisturbed = {"receipts": [51, 71], "ways": ["yes", "else", "yes"], "total": 123}
    holds = []
    command = [sys.executable, "-m", "tests.support.killer"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as killer:
        for fatal in count():
            service.requests.clear()
            run_id = engine.start(workflow, {}).run_id
            print(run_id, fatal, file=killer.stdin, flush=True)
            code = int(killer.stdout.readline())

            done = engine.follow(run_id, max_wait=30)
            if done.status == "needs_reconciliation":
                sent = len(service.writes)
                assert engine.follow(run_id) == done
                assert len(service.writes) == sent
                (held,) = engine.controls.inbox()
                amount = [50, 5, 70][held.path[0]] if held.path else 122
                arrived = amount in [call["json"] for call in service.writes]
                holds.append(arrived)
                if arrived:
                    resolve(engine, done, "done", outputs={"json": amount + 1})
                else:
                    resolve(engine, done, "retry")
                done = engine.follow(run_id, max_wait=30)

            assert (done.status, done.outputs) == ("succeeded", undisturbed)
            assert [call["json"] for call in service.writes] == [50, 70, 122]
            if code == 0:
                break
            assert code == -signal.SIGKILL
    assert holds == [False, True] * 3  # each write, killed after its intent and before its result
    assert fatal >= 40
