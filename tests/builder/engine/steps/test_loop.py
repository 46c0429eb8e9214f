from tests.support.flows import chain, flow, get, output, step


def all_pages(service, max_rounds):
    service.routes = {
        "GET /items": {"json": {"items": [1, 2], "next": "b c"}},
        "GET /items?cursor=b%20c": {"json": {"items": [3], "next": None}},
    }
    body = chain(
        get("page", f"{service.url}/items", query={"cursor": "{{ vars.cursor }}"}),
        step("variables", "keep", set={"all": "{{ vars.all + page.json.items }}", "cursor": "{{ page.json.next }}"}),
    )
    until = {"left": "{{ page.json.next }}", "op": "empty"}
    return flow(
        step("loop", "pages", steps=body, until=until, max_rounds=max_rounds),
        output(items="{{ vars.all }}", rounds="{{ pages.rounds }}"),
        variables={"all": [], "cursor": None},
    )


def test_a_loop_reads_every_page(run, service):
    assert run(all_pages(service, max_rounds=2)).outputs == {"items": [1, 2, 3], "rounds": 2}


def test_reaching_the_cap_with_pages_left_is_a_failure_not_a_short_result(run, service):
    done = run(all_pages(service, max_rounds=1))
    assert (done.fault.code, done.fault.step, done.outputs) == ("limit", "pages", {})


def test_with_no_condition_it_runs_all_its_rounds(run):
    add = step("variables", "add", set={"seen": "{{ vars.seen + [again.index] }}"})
    workflow = flow(
        step("loop", "again", steps=[add], max_rounds=3), output(x="{{ vars.seen }}"), variables={"seen": []}
    )
    assert run(workflow).outputs == {"x": [0, 1, 2]}
