"""Calls a remote Sayflow server over HTTP, with SAYFLOW_TOKEN."""

from typing import TypeVar
from urllib.parse import quote

import httpx
from pydantic import ValidationError

from builder.files.workflows import load_workflow
from builder.tls import tls_context
from contract.api import ApiKey, PublishFile, PublishOutcome, WorkflowList, WorkflowSummary
from contract.editing import History
from contract.errors import BadInput, Unavailable
from contract.publishing import Publication
from contract.shape import Shape, jsonable
from contract.workflow.definition import Workflow

S = TypeVar("S", bound=Shape)
TIMEOUT = httpx.Timeout(600, connect=10)  # publishing waits for the examples to run


class RemoteClient:
    def __init__(self, address: str, token: str) -> None:
        if not address.startswith(("http://", "https://")):
            raise BadInput("--server takes an address such as https://flows.example.com.")
        if not token:
            raise BadInput("Set SAYFLOW_TOKEN to the server's token, or to one from `sayflow users token NAME`.")
        self.address, self._headers = address.rstrip("/"), {"Authorization": f"Bearer {token}"}
        self._http = httpx.Client(timeout=TIMEOUT, verify=tls_context())

    def close(self) -> None:
        self._http.close()

    def request(self, shape: type[S], method: str, path: str, body: object = None) -> S:
        try:
            return shape.model_validate_json(self._send(method, path, body).content)
        except ValidationError:
            raise Unavailable(f"{self.address} does not answer as this version of Sayflow does.") from None

    def published_as(self, name: str) -> str | None:
        found = self.request(WorkflowList, "GET", f"/workflows?published_as={quote(name, safe='')}").workflows
        return found[0].id if found else None

    def publish(self, file: PublishFile) -> PublishOutcome:
        return self.request(PublishOutcome, "POST", "/workflows/publish", file)

    def history(self, workflow_id: str, before: int | None) -> History:
        return self.request(History, "GET", f"/workflows/{workflow_id}/history?before={before or 0}")

    def draft(self, workflow_id: str) -> Workflow:
        return load_workflow(self._send("GET", f"/workflows/{workflow_id}/file").text, self.address)

    def summary(self, workflow_id: str) -> WorkflowSummary:
        return self.request(WorkflowSummary, "GET", f"/workflows/{workflow_id}")

    def first_key(self, workflow_id: str) -> str | None:
        if self.request(Publication, "GET", f"/workflows/{workflow_id}/publication").keys:
            return None
        return self.request(ApiKey, "POST", f"/workflows/{workflow_id}/keys").api_key

    def _send(self, method: str, path: str, body: object = None) -> httpx.Response:
        try:
            reply = self._http.request(method, f"{self.address}/api{path}", json=jsonable(body), headers=self._headers)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise Unavailable(f"{self.address} cannot be reached: {error}.") from None
        if reply.is_success:
            return reply
        try:
            cause = reply.json()["error"]
        except (ValueError, KeyError, TypeError):
            cause = f"It answered {reply.status_code}."
        raise BadInput(f"{self.address} refused: {cause}")
