"""Another Sayflow, reached over HTTP with SAYFLOW_TOKEN."""

import time
from typing import TypeVar
from urllib.parse import quote
from uuid import uuid4

import httpx
from pydantic import ValidationError

from builder.cli.conversation import PATIENCE_SECONDS, Conversation
from builder.files.workflows import load_workflow
from contract.api import ApiKey, FrameList, VersionList, WorkflowList
from contract.errors import BadInput, Unavailable
from contract.frames import CanvasFrame, Frame, SessionView
from contract.publishing import Publication
from contract.shape import Shape, plain
from contract.workflow.model import Workflow
from contract.workspace import Draft, Version

S = TypeVar("S", bound=Shape)
TIMEOUT = httpx.Timeout(600, connect=10)  # an answer waits for the examples to run


class Remote:
    def __init__(self, address: str, token: str) -> None:
        if not address.startswith(("http://", "https://")):
            raise BadInput("--server takes an address such as https://flows.example.com.")
        if not token:
            raise BadInput("Set SAYFLOW_TOKEN to the server's token, or to one from `sayflow users token NAME`.")
        self.address, self._headers = address.rstrip("/"), {"Authorization": f"Bearer {token}"}
        self._http = httpx.Client(timeout=TIMEOUT)

    def close(self) -> None:
        self._http.close()

    def ask(self, shape: type[S], method: str, path: str, body: object = None) -> S:
        try:
            return shape.model_validate_json(self._send(method, path, body).content)
        except ValidationError:
            raise Unavailable(f"{self.address} does not answer as this version of Sayflow does.") from None

    def published_as(self, name: str) -> str | None:
        found = self.ask(WorkflowList, "GET", f"/workflows?published_as={quote(name, safe='')}").workflows
        return found[0].id if found else None

    def versions(self, workflow_id: str) -> list[Version]:
        return self.ask(VersionList, "GET", f"/workflows/{workflow_id}/versions").versions

    def draft(self, workflow_id: str) -> Workflow:
        return load_workflow(self._send("GET", f"/workflows/{workflow_id}/file").text, self.address)

    def first_key(self, workflow_id: str) -> str | None:
        if self.ask(Publication, "GET", f"/workflows/{workflow_id}/publication").keys:
            return None
        return self.ask(ApiKey, "POST", f"/workflows/{workflow_id}/keys").api_key

    def _send(self, method: str, path: str, body: object = None) -> httpx.Response:
        try:
            reply = self._http.request(method, f"{self.address}/api{path}", json=plain(body), headers=self._headers)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise Unavailable(f"{self.address} cannot be reached: {error}.") from None
        if reply.is_success:
            return reply
        try:
            cause = reply.json()["error"]
        except (ValueError, KeyError, TypeError):
            cause = f"It answered {reply.status_code}."
        raise BadInput(f"{self.address} refused: {cause}")


class RemoteConversation(Conversation):
    """The same conversation, so the server's own gate and roles decide."""

    def __init__(self, remote: Remote, workflow_id: str | None) -> None:
        self._remote, self._draft = remote, Draft()
        self._begin(remote.ask(SessionView, "POST", f"/sessions?workflow={workflow_id or ''}"), remote.address)
        for frame in remote.ask(FrameList, "GET", f"/sessions/{self.session.id}/frames?whole=1").frames:
            self._take(frame)

    def act(self, kind: str, **fields: object) -> None:
        offer, self.latest = self.offer(kind), []
        action = {"kind": kind, **(offer.arguments if offer else {}), **fields}
        sent = {"id": uuid4().hex, "version": self.session.version, "action": action}
        for frame in self._remote.ask(
            FrameList, "POST", f"/sessions/{self.session.id}/actions?wait=1&whole=1", sent
        ).frames:
            self._take(frame)
        while self.session.busy:
            time.sleep(PATIENCE_SECONDS)
            path = f"/sessions/{self.session.id}/frames?after={self._seen}&whole=1"
            for frame in self._remote.ask(FrameList, "GET", path).frames:
                self._take(frame)

    def draft(self) -> Draft:
        return self._draft

    def _take(self, frame: Frame) -> None:
        if isinstance(frame, CanvasFrame):
            self._draft = Draft(revision=frame.revision, workflow=frame.draft)
        super()._take(frame)
