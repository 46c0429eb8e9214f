import json
import socket

import pytest
from playwright.sync_api import expect

from tests.support.server import ORDERS


@pytest.mark.kills_server
def test_an_action_taken_while_the_server_is_down_happens_once_when_it_is_back(visitor, server):
    visitor.plan()
    server.kill()
    visitor.press("Approve and build")
    expect(visitor.page.get_by_text("will be sent when it is back")).to_be_visible()
    server.start_again()

    expect(visitor.cards("test_result")).to_contain_text("Passed")
    expect(visitor.cards("decision").filter(has_text="Approved")).to_have_count(1)


def test_a_socket_lost_before_the_acknowledgement_misses_and_repeats_nothing(visitor):
    page, sent = visitor.page, []

    def relay(route):
        """Passes the first submission on, and nothing back after it."""
        upstream, first = route.connect_to_server(), not sent
        route.on_message(lambda message: (sent.append(message), upstream.send(message)))
        upstream.on_message(lambda message: route.close() if first and sent else route.send(message))

    visitor.plan()
    page.route_web_socket("**/socket*", relay)
    page.reload()
    visitor.press("Approve and build")
    expect(visitor.button("Publish")).to_be_enabled()

    assert len(sent) == 2
    assert sent[0] == sent[1]
    expect(visitor.cards("decision").filter(has_text="Approved")).to_have_count(1)
    said = visitor.cards().all_inner_texts()
    page.reload()
    expect(visitor.cards()).to_have_count(len(said))
    assert visitor.cards().all_inner_texts() == said


def test_a_half_filled_form_survives_a_reload_and_a_mistake(visitor):
    page = visitor.page
    visitor.state_goal()
    visitor.paste("input", ORDERS)
    visitor.paste("expected output", '[{"region": ')
    visitor.box("Name of input 1").fill("sales")
    page.reload()
    visitor.press("Make a plan")

    expect(page.get_by_role("alert")).to_contain_text("JSON")
    expect(visitor.box("input sales")).to_have_value(ORDERS)


def test_a_refused_goal_is_explained_and_kept(visitor):
    goal = "x" * 10_001
    visitor.state_goal(goal)

    expect(visitor.page.get_by_role("alert")).to_contain_text("the limit is 10,000")
    expect(visitor.box("Message")).to_have_value(goal)


def test_a_double_click_on_approve_does_not_publish(visitor):
    visitor.plan()
    visitor.button("Approve and build").hover(position={"x": 20, "y": 10})
    mouse = visitor.page.mouse
    mouse.down(click_count=1)
    mouse.up(click_count=1)
    expect(visitor.button("Publish")).to_be_enabled()
    mouse.down(click_count=2)
    mouse.up(click_count=2)
    visitor.press("Revert")

    expect(visitor.button("Redo")).to_be_visible()
    expect(visitor.cards("publish")).to_have_count(0)


def test_a_slow_test_shows_progress_and_can_be_stopped(visitor):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        steps = [
            {"id": "ask", "kind": "http", "url": f"http://127.0.0.1:{silent.getsockname()[1]}/"},
            {"id": "give", "kind": "output", "after": ["ask"], "values": {"text": "{{ ask.text }}"}},
        ]
        visitor.open_file(json.dumps({"sayflow": 1, "steps": steps, "examples": [{"name": "Slow"}]}))
        visitor.press("Run the test")
        expect(visitor.steps("[data-step=ask][data-light=running]")).to_be_visible()
        expect(visitor.page.get_by_role("region", name="Conversation").get_by_role("status")).to_be_visible()
        visitor.press("Stop")

        expect(visitor.button("Run the test")).to_be_enabled()
        expect(visitor.steps("[data-light=running]")).to_have_count(0)
        expect(visitor.cards("test_result")).to_have_count(0)


def test_settings_are_saved(visitor):
    page = visitor.page
    page.get_by_role("link", name="Settings").click()
    page.get_by_label("Never").check()
    page.get_by_role("region", name="Policy").get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    visitor.press("Use dark colours")
    page.reload()

    expect(page.get_by_label("Never")).to_be_checked()
    expect(visitor.button("Use light colours")).to_be_visible()
