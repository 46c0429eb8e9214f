from contract.workflow.model import Workflow

DIGEST = Workflow.model_validate(
    {
        "inputs": {"rows": {"type": "list"}, "n": {"type": "number", "required": False, "default": 1}},
        "steps": [
            {
                "id": "fresh",
                "kind": "table",
                "rows": "{{ inputs.rows }}",
                "operations": [{"op": "only_new", "by": ["{{ row.id }}"]}],
            },
            {
                "id": "out",
                "kind": "output",
                "after": ["fresh"],
                "values": {"rows": "{{ fresh.rows }}", "share": "{{ 1 / inputs.n }}"},
            },
        ],
        "examples": [{"inputs": {"rows": [{"id": 1}, {"id": 9}]}, "expect": {"rows": [{"id": 1}, {"id": 9}]}}],
    }
)


def passed(app, ids, n=1, workflow_id="one", **options):
    inputs = {"rows": [{"id": each} for each in ids], "n": n}
    run = app.engine.execute(app.engine.start(DIGEST, inputs, workflow_id=workflow_id, **options).run_id)
    return [row["id"] for row in run.outputs["rows"]] if run.status == "succeeded" else run.status


def test_only_successful_real_runs_of_the_same_workflow_are_remembered(app):
    assert passed(app, [1, 2]) == [1, 2]
    assert passed(app, ["2", 3], n=0) == "failed"
    assert passed(app, [2, 3], simulate_writes=True) == [3]
    assert app.engine.test(DIGEST, key="k", workflow_id="one").verdict == "passed"
    assert passed(app, ["1", 2, 3, 9]) == [3, 9]
    assert passed(app, [1, 3]) == []
    assert passed(app, [1], workflow_id="another") == [1]


def test_a_goal_can_ask_for_only_new_items(chat):
    rows = [{"id": 1, "title": "a"}, {"id": 2, "title": "b"}]
    chat.plan("Keep only new items", {"inputs": {"posts": rows}, "expect": {"fresh": rows}}).act("approve_plan")
    (operation,) = [op for step in chat.draft.workflow.steps for op in getattr(step, "operations", ())]
    assert (operation.op, operation.by) == ("only_new", ["{{ row.id }}"])
