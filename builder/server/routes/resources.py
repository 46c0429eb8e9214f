"""Serves the workspace's resources: connections, knowledge bases, models and secrets."""

from flask import Blueprint, Response, request

from builder.llm import connecting
from builder.resources.connection_catalog import presets
from builder.resources.curl import from_curl
from builder.resources.dependents import find_dependents
from builder.resources.recommendations import recommend
from builder.server.helpers import app, body, query, raw_body, reply
from builder.server.security import actor
from builder.store import sessions
from contract.connections import ConnectionForm, ConnectionList, CurlLine, McpConnection
from contract.editing import PlanNeeds
from contract.errors import BadInput, NotFound
from contract.knowledge import AddDocumentRequest, Search
from contract.models import (
    ConnectRequest,
    ModelChoice,
    ModelForm,
    ModelList,
    ModelTrial,
    ProviderOffers,
    SecretList,
    SecretValue,
)
from contract.workspace import AuditMark, DependentList, ResourceRef

routes = Blueprint("resources", __name__, url_prefix="/api")


@routes.get("/resources", role="viewer")
def list_resources() -> Response:
    return reply(app().inventory.listing())


@routes.get("/resources/plan/<session_id>", role="viewer")
def plan_resources(session_id: str) -> Response:
    with app().db.read() as connection:
        staged = sessions.load(connection, session_id).ctx.staged
    if staged is None:
        raise NotFound("No plan is waiting.")
    workflow = staged.plan.workflow
    return reply(PlanNeeds(needs=app().inventory.needs(workflow), resources=recommend(app().inventory, workflow)))


@routes.get("/resources/uses", role="viewer")
def list_dependents() -> Response:
    return reply(DependentList(uses=find_dependents(app().inventory, query(ResourceRef))))


@routes.put("/resources/audit", role="publisher")
def set_audited() -> Response:
    mark = body(AuditMark)
    app().inventory.set_audited(mark.kind, mark.name, mark.audited, actor())
    return list_resources()


@routes.get("/connections", role="viewer")
def list_connections() -> Response:
    return reply(ConnectionList(connections=app().connections.list(), presets=list(presets().values())))


@routes.put("/connections/<name>", role="admin")
def save_connection(name: str) -> Response:
    form = body(ConnectionForm)
    if isinstance(form.settings, McpConnection) and form.settings.command:  # a request could run any program
        raise BadInput("A server that is started as a program is added with `sayflow connections add mcp`.")
    app().connections.save(name, form)
    return reply(app().connections.get(name))


@routes.put("/connections/<name>/curl", role="admin")
def save_curl_connection(name: str) -> Response:
    pasted = body(CurlLine)
    app().connections.save(name, from_curl(pasted.line, pasted.secret))
    return reply(app().connections.get(name))


@routes.post("/connections/<name>/test", role="builder")
def test_connection(name: str) -> Response:
    return reply(app().workspace.test_connection(name))


@routes.delete("/connections/<name>", role="admin")
def remove_connection(name: str) -> Response:
    app().connections.remove(name)
    return list_connections()


@routes.get("/knowledge", role="viewer")
def list_bases() -> Response:
    return reply(app().knowledge.listing())


@routes.post("/knowledge/sample", role="builder")
def add_sample_base() -> Response:
    app().knowledge.add_sample()
    return list_bases()


@routes.delete("/knowledge/<base>", role="builder")
def remove_base(base: str) -> Response:
    app().knowledge.remove(base)
    return list_bases()


@routes.post("/knowledge/<base>/documents", role="builder")
def add_document(base: str) -> Response:
    params = query(AddDocumentRequest)
    return reply(app().knowledge.add(base, params.name, raw_body(), if_taken=params.if_taken))


@routes.delete("/knowledge/<base>/documents", role="builder")
def remove_document(base: str) -> Response:
    app().knowledge.remove_document(base, request.args.get("name", ""))
    return list_bases()


@routes.post("/knowledge/<base>/search", role="viewer")
def search_base(base: str) -> Response:
    params = body(Search)
    return reply(app().knowledge.search(base, params.query, params.limit))


@routes.get("/models", role="viewer")
def model_settings() -> Response:
    return reply(app().models.settings())


@routes.put("/models/saved/<name>", role="admin")
def save_model(name: str) -> Response:
    app().models.save(name, body(ModelForm))
    return model_settings()


@routes.delete("/models/saved/<name>", role="admin")
def remove_model(name: str) -> Response:
    app().models.remove(name)
    return model_settings()


@routes.put("/models/choice", role="admin")
def choose_model() -> Response:
    app().models.choose(body(ModelChoice))
    return model_settings()


@routes.post("/models/list", role="admin")
def list_provider_models() -> Response:
    return reply(ModelList(models=app().models.list_offered(body(ModelTrial))))


@routes.post("/models/test", role="admin")
def test_model() -> Response:
    return reply(app().models.test(body(ModelTrial)))


@routes.get("/models/providers", role="admin")
def list_providers() -> Response:
    return reply(ProviderOffers(providers=connecting.offers()))


@routes.post("/models/connect", role="admin")
def connect_model() -> Response:
    return reply(connecting.connect(app().models, body(ConnectRequest)))


@routes.get("/secrets", role="admin")
def list_secrets() -> Response:
    return reply(SecretList(secrets=app().secrets.listing()))


@routes.put("/secrets/<name>", role="admin")
def save_secret(name: str) -> Response:
    app().secrets.set(name, body(SecretValue).value)
    return list_secrets()


@routes.delete("/secrets/<name>", role="admin")
def remove_secret(name: str) -> Response:
    app().secrets.remove(name)
    return list_secrets()
