import threading
import time

from builder.progress import ProgressMonitor
from contract import limits
from tests.support.flows import branch, flow, for_each, get, output, post, step


def each(*body, collect=None, **fields):
    steps = for_each("each", "{{ inputs.items }}", *body, collect=collect), output(results="{{ each.results }}")
    return flow(*steps, inputs=["items"], **fields)


class Crowd:
    """A route that notes the most requests it had at once."""

    def __init__(self):
        self.inside, self.most = [], 0

    def __call__(self, request):
        self.inside.append(request)
        self.most = max(self.most, len(self.inside))
        time.sleep(0.005)
        self.inside.remove(request)
        return {"json": request.path}


def test_reads_overlap_and_results_keep_the_order_of_the_items(run, service):
    last_arrived = threading.Event()

    def first(request):
        return {"json": "first" if last_arrived.wait(10) else "the reads did not overlap"}

    service.routes = {
        "GET /0": first,
        "GET /1": {"json": "second"},
        "GET /2": lambda _: last_arrived.set() or {"json": 3},
    }
    workflow = each(get("read", service.url + "/{{ each.index }}"), collect="{{ read.json }}")
    assert run(workflow, items=[0, 0, 0]).outputs == {"results": ["first", "second", 3]}


def test_the_failure_reported_is_the_first_by_place_not_by_time(run, service):
    later_failed = threading.Event()
    service.routes = {
        "GET /a": {},
        "GET /b": lambda _: (later_failed.wait(10) and time.sleep(0.05)) or {"status": 500},
        "GET /c": lambda _: later_failed.set() or {"status": 404},
    }
    fault = run(each(get("read", service.url + "/{{ each.item }}")), items=["a", "b", "c"]).fault
    assert fault.step == "read"
    assert "500" in fault.message
    assert "Item 2 of 3" in fault.message


def test_nested_bodies_stay_within_the_limit(run, service):
    service.routes = {"*": (crowd := Crowd())}
    read = get("read", service.url + "/{{ each.item }}/{{ inner.item }}")
    workflow = each(for_each("inner", [0, 1, 2], read, collect="{{ read.json }}"), collect="{{ inner.results }}")
    results = run(workflow, items=list(range(12))).outputs["results"]
    assert results == [[f"/{outer}/{inner}" for inner in range(3)] for outer in range(12)]
    assert crowd.most <= limits.PARALLEL_ITEMS


def test_a_body_that_writes_is_serial_and_stops_at_a_failure(run, service):
    service.routes = {"*": (crowd := Crowd()), "POST /3": {"status": 500}}
    assert run(each(post("send", service.url + "/{{ each.item }}")), items=list(range(6))).status == "failed"
    assert [request.path for request in service.requests] == ["/0", "/1", "/2", "/3"]
    assert crowd.most == 1


def test_a_body_that_sets_variables_is_serial(run, service):
    service.routes = {"*": (crowd := Crowd())}
    add = step("variables", "add", set={"sum": "{{ vars.sum + each.item }}", "twice": "{{ vars.sum * 2 }}"})
    workflow = each(get("read", service.url), add, collect="{{ vars.twice }}", variables={"sum": 0, "twice": 0})
    assert run(workflow, items=[1, 2, 3]).outputs == run(workflow, items=[1, 2, 3]).outputs == {"results": [2, 6, 12]}
    assert crowd.most == 1


def test_an_item_never_sees_the_values_of_the_one_before(run):
    workflow = each(
        branch("large", "{{ each.item }}", ">", 1),
        step("compute", "keep", values={"n": "{{ each.item }}"}, after=["large.yes"]),
        step("merge", "pick", values=["{{ keep.n }}", "small"], after=["keep", "large.else"]),
        collect="{{ pick.value }}",
    )
    assert run(workflow, items=[5, 0, 7]).outputs == {"results": [5, "small", 7]}


def test_no_items_give_no_results_and_text_is_not_a_list(run):
    workflow = each(step("template", "text", text="x"))
    assert run(workflow, items=[]).outputs == {"results": []}
    fault = run(workflow, items="abc").fault
    assert (fault.code, fault.step, fault.field) == ("wrong_type", "each", "items")


def test_every_item_has_a_row_but_a_viewer_gets_few_events(engine):
    events = []
    workflow = each(branch("last", "{{ each.item }}", "==", 9_999))
    run_id = engine.start(workflow, {"items": list(range(10_000))}).run_id
    engine.execute(run_id, ProgressMonitor(steps=lambda run_id, batch: events.extend(batch)))
    assert [record.path for record in engine.detail(run_id).steps[:-2]] == [[index] for index in range(10_000)]
    assert len(events) < 50
    assert [event.path for event in events if event.handle == "yes"] == [[9_999]]
