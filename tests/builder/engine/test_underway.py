from builder.llm.scripted import HANG, calls
from tests.support.runs import eventually
from tests.support.thinking import asking, connect


def test_a_working_agent_shows_with_its_plan_only_while_it_works(app):
    provider = connect(app, calls(("set_plan", {"items": [{"text": "Look"}]})), [HANG])
    run_id = app.engine.start(asking("agent"), {}).run_id

    def shown():
        steps = app.engine.live_steps.shown_in(app.engine.detail(run_id)).steps
        return [(record.status, [item.text for item in record.plan]) for record in steps if record.step == "ask"]

    app.dispatcher.submit(run_id)
    assert provider.hanging.wait(10)
    assert shown() == [("running", ["Look"])]
    app.engine.controls.cancel(run_id)
    eventually(lambda: app.engine.run(run_id).status == "cancelled")
    assert shown() == []
