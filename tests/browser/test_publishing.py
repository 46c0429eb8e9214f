from playwright.sync_api import expect

from contract.api import DecideRequest
from contract.publishing import Notify, ScheduleForm
from contract.workspace import Policy, Retention
from tests.support.browser import TOTALS_CSV, Visitor, cells
from tests.support.chat import Chat
from tests.support.flows import flow, output, step
from tests.support.publishing import multiplier, publish
from tests.support.server import GOAL, ORDERS


def test_a_timed_goal_becomes_a_schedule_and_a_form_that_a_stranger_can_use(visitor, browser):
    page = visitor.page
    visitor.state_goal(f"Every weekday at 9 Berlin time, {GOAL}")
    visitor.paste("input", ORDERS)
    visitor.paste("expected output", TOTALS_CSV)
    visitor.press("Make a plan")
    expect(visitor.cards("plan")).to_contain_text("every weekday at 09:00, Europe/Berlin")
    visitor.press("Approve and build")
    visitor.press("Publish")
    card = visitor.cards("publish")
    expect(card).to_contain_text("only from this machine")
    expect(card).to_contain_text("It cannot start a run yet")
    visitor.press("Share or schedule it")

    schedule = page.get_by_role("region", name="Schedule")
    expect(schedule.get_by_role("listitem")).to_have_count(5)
    schedule.locator("textarea").fill(ORDERS)
    schedule.get_by_label("Let its runs overlap").check()
    with page.expect_response("**/schedule") as saved:
        visitor.press("Save the schedule")
    assert saved.value.json()["schedule"]["may_overlap"]
    expect(schedule.get_by_role("status")).to_contain_text("On: At 09:00")
    expect(card).not_to_contain_text("cannot start")

    visitor.press("Switch the form on")
    address = page.get_by_role("region", name="Form").locator("pre").inner_text()
    with browser.new_context() as signed_out:
        stranger = Visitor(signed_out.new_page())
        stranger.page.goto(address)
        stranger.page.locator("textarea").fill("region,status,amount\n<b>East</b>,paid,7\nWest,paid,8\n")
        stranger.press("Run")
        result = stranger.page.get_by_role("region", name="Result")
        expect(result).to_contain_text("Succeeded")
        assert cells(result)[1:] == [["West", "8"], ["<b>East</b>", "7"]]

        visitor.press("Unpublish")
        visitor.press("Unpublish it")
        expect(card).to_contain_text("No version is live now")
        stranger.press("Run")
        expect(stranger.page.get_by_role("alert")).to_contain_text("No version of this workflow is live")
        assert stranger.complaints == []
    visitor.press("Make it live")
    expect(card).to_contain_text("Version 1 is live")


def test_versions_are_compared_and_rolled_back_and_a_key_is_revoked(app, visitor):
    page = visitor.page
    workflow = publish(app, multiplier(3), publish(app, multiplier(2)))
    page.goto(f"/sessions/{Chat(app, workflow).open(multiplier(3)).id}")
    visitor.press("History")
    page.get_by_label("Compare revision 1").check()
    expect(page.get_by_role("group", name="Comparison")).to_contain_text("inputs.n * 2")

    page.get_by_role("tab", name="Publish").click()
    first = page.get_by_role("group", name="Version 1")
    visitor.press("How it differs from version 2")
    expect(first).to_contain_text("inputs.n * 2")
    visitor.press("Create an API key")
    key = page.get_by_role("group", name="Your key").locator("pre").inner_text()

    def call():
        body, signed = {"inputs": {"n": 2}, "user": "me"}, {"Authorization": f"Bearer {key}"}
        return page.request.post("/v1/workflows/run", data=body, headers=signed)

    assert call().json()["data"]["outputs"]["product"] == 6
    visitor.press("Roll back to it")
    expect(first).to_contain_text("Live")
    assert call().json()["data"]["outputs"]["product"] == 4

    revoke = page.get_by_role("button", name="Revoke the key")
    revoke.press("Enter")
    visitor.button("Go back").press("Escape")  # closes the dialog, and not the panel behind it
    expect(revoke).to_be_focused()
    revoke.press("Enter")
    visitor.press("Revoke it")
    expect(page.get_by_text(key)).to_have_count(0)
    assert call().status == 401


def test_a_save_writes_only_what_was_edited_over_what_is_stored_now(app, visitor):
    page, workflow = visitor.page, None
    for hour in (8, 10):
        workflow = publish(app, multiplier() | {"goal": f"Multiply it every day at {hour}"}, workflow)
    page.goto(f"/sessions/{Chat(app, workflow).open(multiplier()).id}")
    visitor.press("History")
    page.get_by_role("tab", name="Publish").click()

    def saved(button, address):
        with page.expect_response(lambda reply: reply.request.method == "PUT" and reply.url.endswith(address)) as put:
            button.click()
        return put.value.json()

    def schedule():
        stored = saved(visitor.button("Save the schedule"), "/schedule")["schedule"]
        expect(visitor.box("Cron line")).to_have_value(stored["cron"])
        return stored["cron"], stored["inputs"]

    visitor.box("N").fill("4")
    visitor.press("Roll back to it")
    expect(visitor.box("Cron line")).to_have_value("0 8 * * *")
    assert schedule() == ("0 8 * * *", {"n": "4"})
    app.publishing.live.set_live(workflow, 2)  # as another tab would, unseen by this one
    assert schedule() == ("0 10 * * *", {"n": "4"})
    visitor.box("Cron line").fill("5 5 * * *")
    app.publishing.schedules.set(workflow, ScheduleForm(cron="0 1 * * *", zone="UTC", inputs={"n": 7}))
    assert schedule() == ("5 5 * * *", {"n": 7})
    app.publishing.schedules.remove(workflow)
    visitor.press("Save the schedule")
    expect(page.get_by_role("alert")).to_contain_text("removed in the meantime")

    expect(page.get_by_text("It has no schedule.")).to_be_visible()
    app.publishing.notifications.set(workflow, Notify(webhook="https://example.com/hook"), "")
    assert saved(visitor.button("Save notifications"), "/notify")["notify"]["webhook"]
    expect(visitor.button("Remove the web address")).to_be_visible()
    door = app.publishing.links.enable(workflow, "form")
    visitor.press("Switch the form on")
    expect(page.get_by_role("region", name="Form")).to_contain_text(door.path)

    page.goto("/settings")
    page.get_by_label("Apply small repairs without asking").click()
    expect(page.get_by_label("Remove old runs")).not_to_be_checked()
    app.workspace.set_policy(Policy(forbid_waivers=True))
    app.pruner.set_policy(Retention(days=30))
    policy = saved(visitor.button("Save").first, "/policy")
    assert (policy["forbid_waivers"], policy["auto_repair"]) == (True, not Policy().auto_repair)
    assert saved(visitor.button("Save").last, "/retention") == {"days": 30}


def test_a_stranger_on_a_phone_comes_back_to_a_result_and_clears_a_detail(app, server, browser):
    ask = step("approval", "ask", question="Send it?")
    read = step("parse", "read", text="{{ inputs.orders }}", format="csv", columns={"amount": "number"})
    file = step("format", "file", data="{{ read.data }}", format="xlsx")
    out = output(after=["ask.approved"], rows="{{ read.data }}", file="{{ file.file }}", size="{{ inputs.size }}")
    inputs = {"orders": {"type": "file"}, "size": {"options": ["Small", "Large"]}}
    example = {"inputs": {"orders": "id,amount\n1,2", "size": "Small"}}
    form = flow(read, file, ask, out, inputs=inputs, examples=[example])
    inputs = {"message": {}, "city": {"required": False}}
    say = step("answer", "say", text="{{ chat.turn }} in {{ inputs.city | default('no city') }}")
    chat = flow(say, chat={"opening": "Hello {{city}}"}, inputs=inputs, examples=[{"inputs": {"message": "Hi"}}])
    doors = {
        kind: app.publishing.links.enable(publish(app, workflow.model_dump(mode="json")), kind).path
        for kind, workflow in (("form", form), ("chat", chat))
    }

    with browser.new_context(base_url=server.address, viewport={"width": 390, "height": 740}) as phone:
        stranger = Visitor(page := phone.new_page())
        result = page.get_by_role("region", name="Result")
        page.goto(doors["form"])
        page.get_by_label("Size").select_option("Large")
        stranger.box("Orders").fill("id,amount\n1,lots")
        stranger.press("Run")
        expect(result).to_contain_text("lots")
        stranger.box("Orders").fill("id,amount\n" + "".join(f"={n},{n}\n" for n in range(30)))
        stranger.press("Run")
        expect(result).to_contain_text("Waiting")
        page.reload()
        expect(result).to_contain_text("Waiting")
        (waiting,) = app.engine.controls.inbox()
        app.engine.controls.decide(waiting.run_id, DecideRequest(decision="approved"), "me")
        app.dispatcher.dispatch(waiting.run_id, wait=False)
        with page.expect_download() as download:
            stranger.press("Download CSV")
        assert download.value.path().read_text("utf-8-sig").split()[1:] == [f"'={n},{n}" for n in range(30)]
        stranger.press("Show")
        expect(result.get_by_role("table")).to_have_count(2)

        page.goto(doors["chat"])
        page.get_by_text("Details for this chat").click()
        for number, city in enumerate(("Oslo", ""), 1):
            stranger.box("City (optional)").fill(city)
            expect(page.get_by_role("log")).to_contain_text(f"Hello {city or '[City]'}")
            stranger.box("Your message").fill("Hi")
            stranger.press("Send message")
            expect(page.get_by_role("log")).to_contain_text(f"{number} in {city or 'no city'}")
        assert stranger.complaints == []
        assert [url for url in stranger.requested if "/api/" in url] == []
