"""Independent branches run at the same time, and end as they would in order."""

import threading
import time
from collections import Counter
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from builder.engine.connectors.gateway import GatewayResponse, LiveGateway
from builder.engine.connectors.http_messages import complete_reply
from contract import limits
from tests.support.flows import approval, branch, flow, for_each, get, output, post, step
from tests.support.runs import decide


def test_independent_branches_overlap(run, service):
    both = threading.Barrier(2, timeout=30)
    service.routes = {"*": lambda request: (both.wait(), {"json": request.path})[1]}
    steps = []
    for side in "ab":
        steps += [get(f"{side}1", f"{service.url}/{side}1", after=[]), get(f"{side}2", f"{service.url}/{side}2")]
        steps += [output(f"{side}3", last=f"{{{{ {side}2.json }}}}")]
    assert run(flow(*steps)).outputs == {"last": "/b2"}


def test_branches_and_their_items_share_one_limit(run, service):
    def slow(request):
        busy.append(1)
        peaks.append(len(busy))
        time.sleep(0.05)
        busy.pop()
        return {}

    busy, peaks = [], []
    service.routes = {"*": slow}
    loops = [for_each(f"each{n}", [0] * 8, get(f"item{n}", service.url), after=[]) for n in range(2)]
    reads = [get(f"read{n}", service.url, after=[]) for n in range(12)]
    assert run(flow(*loops, *reads, output(x=1))).status == "succeeded"
    assert 2 <= max(peaks) <= limits.PARALLEL_ITEMS


def test_two_approvals_are_asked_together_and_a_write_waits_for_both(engine, run, service):
    service.routes = {"*": {}}
    asking = [approval("one", after=[]), approval("two", after=[])]
    waiting = run(flow(*asking, post("send", service.url, after=["two.approved"]), output(x=1)))
    assert sorted(item.step for item in engine.controls.inbox()) == ["one", "two"]
    assert (decide(engine, waiting, "approved", step="two").status, service.writes) == ("waiting", [])
    assert decide(engine, waiting, "rejected").status == "succeeded"


KINDS = ["read"] * 4 + ["branch", "write", "count", "output", "output", "fail", "spare", "each"]


@st.composite
def graphs(draw):
    steps, ways = [], {}
    for place, kind in enumerate(draw(st.lists(st.sampled_from(KINDS), min_size=3, max_size=12))):
        name, url = f"s{place}", f"http://example.test/{kind}/{place}/{draw(st.integers(0, 3))}"
        sources = draw(st.lists(st.sampled_from(sorted(ways)), max_size=2, unique=True)) if ways else []
        after = [source + draw(st.sampled_from(ways[source])) for source in sources]
        ways[name] = {"branch": [".yes", ".else"], "spare": ["", ".failed"]}.get(kind, [""])
        made = {
            "read": get(name, url + "/{{ vars.n }}"),
            "fail": get(name, url),
            "spare": get(name, url, on_error="branch"),
            "write": post(name, url, "{{ vars.n }}"),
            "branch": branch(name, "{{ vars.n % 2 }}", "==", draw(st.integers(0, 1))),
            "count": step("variables", name, set={"n": f"{{{{ vars.n * 3 + {place} }}}}"}),
            "output": output(name, last=name, **{name: "{{ vars.n }}"}),
            "each": for_each(name, [0, 1, 2], get(f"in{place}", f"{url}/{{{{ {name}.item }}}}")),
        }[kind]
        steps.append(made | {"after": after})
    return flow(*draw(st.permutations(steps)), output(after=[], done=1), variables={"n": 1})


@given(graphs())
def test_in_any_graph_parallel_equals_serial_and_no_step_runs_twice(engine, run, workflow):
    def ending(width):
        asked, writes = Counter(), []

        def send(access, request, **how):
            kind, _, delay = request.url.split("/")[3:6]
            time.sleep(int(delay) / 1000)
            asked[request.url] += 1
            if how["writes"]:
                writes.append((request.url, request.body))
            fails = kind in ("fail", "spare") and delay != "0"
            return GatewayResponse(
                "real", complete_reply({"status": 400 if fails else 200, "json": [request.url, len(writes)]})
            )

        with patch.object(LiveGateway, "send", send), patch.object(limits, "PARALLEL_ITEMS", width):
            done = run(workflow)
        rows = {(r.step, *r.path, r.attempt): (r.status, r.outputs) for r in engine.detail(done.run_id).steps}
        assert set(asked.values()) <= {1}
        return (done.status, list(done.outputs.items()), done.fault, writes), rows

    (serial, serial_rows), (parallel, parallel_rows) = ending(1), ending(8)
    assert parallel == serial
    assert serial_rows.items() <= parallel_rows.items()  # past a failure, a read may have been made for nothing
    if serial[0] != "failed":
        assert parallel_rows == serial_rows
        assert {step.id for step in workflow.steps} <= {key[0] for key in parallel_rows}
