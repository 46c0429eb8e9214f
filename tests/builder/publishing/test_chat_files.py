import base64
import json

import pytest

from contract.files import file_bytes, file_value
from tests.support.documents import pdf
from tests.support.media import picture, showing
from tests.support.publishing import eventually, publish

FILES = [picture(side=100), file_value("a.pdf", pdf("Hello"))]


@pytest.fixture
def workflow_id(app):
    return publish(app, showing())


def test_a_visitor_reads_the_files_of_their_own_answers_and_no_other_output(owner, stranger, workflow_id):
    door = "/v1" + owner.post(f"/api/workflows/{workflow_id}/chat").json()["path"]
    sent = [stranger.post(door, json={"message": "Hi", "inputs": {"shown": shown}}).json() for shown in (FILES, "x")]
    id, other = (one["conversation_id"] for one in sent)
    (turn,) = eventually(lambda: [one for one in stranger.get(f"{door}/{id}").json()["turns"] if one["files"]])
    assert turn["answer"].startswith("Here: [file dot.png, 29 KB] [file a.pdf")
    assert turn["files"]["$summary"]["has_files"]
    at = f"{door}/{id}/{turn['run_id']}"
    assert stranger.get(f"{at}/value?path=files").json() == FILES
    assert stranger.get(f"{at}/file?path=files[0]").content == file_bytes(FILES[0])
    assert len(stranger.get(f"{at}/preview?path=files[1]").json()["pictures"]) == 1
    assert "Not for visitors" not in stranger.get(f"{at}/value").text
    assert stranger.get(f"{at}/preview?path=files").status_code == 404
    assert stranger.get(f"{door}/{other}/{turn['run_id']}/value?path=files").status_code == 404


def test_difys_routes_carry_the_files(caller):
    asked = {"query": "Hi", "user": "ada", "inputs": {"shown": FILES}}
    reply = caller.post("chat-messages", json=asked).json()
    assert [(one["type"], one["filename"]) for one in reply["files"]] == [("image", "dot.png"), ("document", "a.pdf")]
    assert base64.b64decode(reply["files"][0]["url"].removeprefix("data:image/png;base64,")) == file_bytes(FILES[0])
    kept = caller.get("messages", params={"user": "ada", "conversation_id": reply["conversation_id"]}).json()
    assert kept["data"][0]["message_files"] == reply["files"]
    events = caller.post("chat-messages", json=asked | {"response_mode": "streaming"}).text.split("data: {")
    assert len(json.loads("{" + events[-2])["files"]) == 2
