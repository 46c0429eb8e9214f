"""Stores connections. Each one's credential is the secret `connection.NAME`, which is sent only to its address."""

import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar, cast
from urllib.parse import urlsplit

from sqlalchemy import make_url

from builder.resources.connection_catalog import describe_connection, ready_steps
from builder.resources.databases import checked_database
from builder.resources.inline_keys import hide_keys
from builder.resources.redaction import ASSIGNS, Redactor
from builder.resources.secrets import Secrets
from builder.store import audited_resources, preferences, secrets
from builder.store.database import Database
from contract.connections import (
    KEY_PLACE,
    ConnectionForm,
    ConnectionInfo,
    ConnectionSettings,
    ConnectionTest,
    HttpConnection,
    McpConnection,
    McpTool,
    SavedConnection,
    SqlConnection,
    StoredConnections,
)
from contract.errors import BadInput, NotFound, Unavailable
from contract.key_detection import MARK, MOVED, SECRET_NAME, could_be_data, first_key, moved_secrets
from contract.models import clean_key
from contract.shape import replace
from contract.wording import hint
from contract.workflow.base import CONNECTION_NAME, Binding, ConnectionKind
from contract.workflow.connector_steps import HttpStep
from contract.workflow.data_steps import CodeStep, TemplateStep
from contract.workflow.definition import Workflow
from contract.workflow.problems import Need
from contract.workflow.references import references
from contract.workflow.steps import titles, walk

S = TypeVar("S", bound=ConnectionSettings)
MESSAGE_CHARACTERS = 400
COPIED_PREFIXES = (MOVED, "notification.", "webhook.")  # These secrets are still in use, so they are copied, not moved.
_KEY_APART = "Give it by itself: for a URL, choose `path` and write {key} in its place; for a program, name a variable."
KINDS: dict[ConnectionKind, str] = {
    "http": "web service",
    "smtp": "mail server",
    "sql": "database",
    "mcp": "MCP server",
}


class ResolvedConnection(NamedTuple, Generic[S]):
    name: str
    settings: S
    secret: str

    def redactor(self) -> Redactor:
        """Returns a redactor for the replies and errors of calls that use this connection."""
        name, settings = _secret_name(self.name), self.settings
        values = {} if self.secret == _user_name(settings) else {name: self.secret}
        if not isinstance(settings, HttpConnection):
            return Redactor(values)
        if settings.auth == "basic":
            pair = f"{settings.user}:{self.secret}" if settings.user else f"{self.secret}:"
            values[f"{name} as base64"] = b64encode(pair.encode()).decode()
        named = rf"\b{re.escape(settings.key_name)}{ASSIGNS}(?:{re.escape(settings.key_prefix)} )?"
        path = re.escape(urlsplit(settings.base_url).path.partition(KEY_PLACE)[0])
        labels = {"bearer": "bearer ", "header": named, "query": named, "path": path}
        return Redactor(values, labels.get(settings.auth, ""))


class Connections:
    def __init__(self, db: Database, store: Secrets) -> None:
        self._db, self.secrets = db, store
        self.own_database = db.path

    def get(self, name: str) -> ConnectionInfo:
        return self._info(name, _require(self._saved(), name))

    def save(self, name: str, form: ConnectionForm) -> None:
        """Saves a connection. A change clears its last test and audit mark, and a new address its credential."""
        if not re.fullmatch(CONNECTION_NAME, name):
            raise BadInput("A connection's name starts with a letter, and has up to 60 letters, digits, _ and -.")
        settings, secret = form.settings, form.secret
        if isinstance(settings, SqlConnection):
            settings, password = checked_database(settings, self.own_database)
            secret = secret or password or secret
        if form.from_secret:
            secret = self.secrets.get(form.from_secret, settings.address())
        secret = secret and _checked_secret(settings, secret)
        if self._holds_key(settings, secret or ""):
            raise BadInput("A key stands among the connection's settings, which are not secret. Give it by itself.")
        if isinstance(settings, HttpConnection) and any(SECRET_NAME.fullmatch(header) for header in settings.headers):
            raise BadInput("A connection's headers are not secret. Give its key by itself, and any other in a step.")
        if first_key(settings.address()):
            raise BadInput(f"A key seems to stand in the address or command, which is not secret. {_KEY_APART}")
        keeps = secret is None and self.secrets.has(_secret_name(name), settings.address())
        if settings.needs_secret() and not (secret or keeps):
            raise BadInput(f"The connection {name} needs its key or password.")
        with self._db.write() as connection:
            saved = dict(preferences.get(connection, StoredConnections).saved)
            if not (name in saved and saved[name].settings == settings and secret is None):
                saved[name] = SavedConnection(settings=settings)
                audited_resources.forget(connection, "connection", name)
            preferences.put(connection, StoredConnections(saved=saved))
            if form.from_secret and not form.from_secret.startswith(COPIED_PREFIXES):
                secrets.remove(connection, form.from_secret)
            if secret:
                self.secrets.put(connection, _secret_name(name), secret, settings.address())
            elif not keeps:
                secrets.remove(connection, _secret_name(name))
        self.secrets.redactor()

    def _holds_key(self, settings: ConnectionSettings, secret: str) -> bool:
        shown = str(settings).replace(_user_name(settings), "")
        return self.secrets.redact(shown) != shown or (not could_be_data(secret) and secret in shown)

    def remove(self, name: str) -> None:
        with self._db.write() as connection:
            saved = dict(preferences.get(connection, StoredConnections).saved)
            _require(saved, name)
            del saved[name]
            audited_resources.forget(connection, "connection", name)
            preferences.put(connection, StoredConnections(saved=saved))
            secrets.remove(connection, _secret_name(name))

    def save_test(self, tested: ResolvedConnection[S], test: ConnectionTest) -> None:
        """Stores a test's result, unless the connection changed during the test."""
        clean = tested.redactor().for_errors(test) if not test.ok else tested.redactor()(test)
        clean = replace(clean, message=" ".join(clean.message.split())[:MESSAGE_CHARACTERS])
        with self._db.write() as connection:
            saved = preferences.get(connection, StoredConnections).saved
            if _require(saved, tested.name).settings == tested.settings:
                updated = replace(saved[tested.name], test=clean)
                preferences.put(connection, StoredConnections(saved={**saved, tested.name: updated}))

    def has(self, name: str) -> bool:
        return name in self._saved()

    def tool(self, name: str, tool: str) -> McpTool | None:
        """Returns an MCP tool as the last test found it."""
        saved = self._saved().get(name)
        return next((each for each in saved.test.tools if each.name == tool), None) if saved and saved.test else None

    def open(self, binding: Binding) -> ResolvedConnection[S]:
        """Returns the connection with its secret. Raises Unavailable if the step cannot use it."""
        saved = self._saved()
        if problem := self._problem(binding, saved):
            raise Unavailable(problem)
        settings, key = saved[binding.name].settings, _secret_name(binding.name)
        secret = self.secrets.get(key, settings.address()) if self.secrets.has(key, settings.address()) else ""
        return ResolvedConnection(binding.name, cast(S, settings), secret)

    def needs(self, workflow: Workflow) -> Sequence[Need]:
        bound = [(step.id, binding) for step in walk(workflow.steps) for binding in step.connections()]
        saved = self._saved() if bound else {}
        steps: dict[tuple[ConnectionKind, str, str, bool], list[str]] = defaultdict(list)
        for step_id, binding in bound:
            if reason := self._problem(binding, saved) or _missing_table_or_tool(binding, saved[binding.name]):
                steps[binding.kind, binding.name, reason, False].append(step_id)
            elif (test := saved[binding.name].test) and not test.ok:  # A webhook that only takes posts fails it too.
                reason = f"The connection {binding.name} failed its last test. {test.message}"
                steps[binding.kind, binding.name, reason, True].append(step_id)
        missing = [
            Need(kind="connection", name=name, reason=why, steps=ids, optional=optional, connection_kind=kind)
            for (kind, name, why, optional), ids in steps.items()
        ]
        return [*missing, *_unsent_secrets(workflow), *self._missing_secrets(workflow)]

    def _missing_secrets(self, workflow: Workflow) -> Iterator[Need]:
        for name in sorted(moved_secrets(workflow.model_dump_json(exclude={"examples"}))):
            if not self.secrets.has(name):
                reason = f"The secret {name} is not saved here. Set it in Settings, or type the key over its mark."
                steps = [step.id for step in walk(workflow.steps) if name in step.model_dump_json(exclude={"steps"})]
                yield Need(kind="secret", name=name, reason=reason, steps=steps)

    def problem_for(self, binding: Binding) -> str | None:
        """Says why a step could not use the connection, or returns None."""
        saved = self._saved()
        return self._problem(binding, saved) or _missing_table_or_tool(binding, saved[binding.name])

    def _problem(self, binding: Binding, saved: dict[str, SavedConnection]) -> str | None:
        name, wanted = binding.name, KINDS[binding.kind]
        if name not in saved:
            alike = [other for other, each in saved.items() if each.settings.kind == binding.kind]
            return f"No {wanted} is connected as {name}.{hint(name, alike)} Add it under Connections in Settings."
        settings = saved[name].settings
        if settings.kind != binding.kind:
            return f"The connection {name} is to a {KINDS[settings.kind]}, and the step needs a {wanted}."
        if settings.needs_secret() and not self.secrets.has(_secret_name(name), settings.address()):
            return f"The connection {name} has lost its key or password. Give it again in Settings."
        if binding.changes and isinstance(settings, SqlConnection) and not settings.allow_changes:
            return f"The connection {name} is read-only. To let steps change the database, allow it in Settings."
        return None

    def _info(self, name: str, saved: SavedConnection) -> ConnectionInfo:
        settings = saved.settings
        problem = self._problem(Binding(settings.kind, name), {name: saved}) or _test_problem(saved)
        with self._db.read() as connection:
            audited = name in audited_resources.marked(connection, "connection")
            secret = secrets.every(connection).get(_secret_name(name))
        if secret and saved.test and secret.at > saved.test.at:
            problem = problem or "It has not been tested since its key changed."
        return ConnectionInfo(
            **dict(saved),
            name=name,
            audited=audited,
            kind=settings.kind,
            state="needs_setup" if problem else "ready",
            problem=problem,
            has_secret=self.secrets.has(_secret_name(name), settings.address()),
            description=describe_connection(saved),
            steps=ready_steps(name, saved),
        )

    def _saved(self) -> dict[str, SavedConnection]:
        return self._db.query(preferences.get, StoredConnections).saved

    def for_export(self) -> Sequence[ConnectionInfo]:
        """Lists the connections with keys hidden, since version 0.1 allowed a key among a connection's headers."""
        return hide_keys(found := self.list(), [each.settings for each in found], self.secrets)

    def list(self) -> list[ConnectionInfo]:
        """Lists the stored connections without contacting them."""
        return [self._info(name, saved) for name, saved in sorted(self._saved().items())]


def _secret_name(name: str) -> str:
    return f"connection.{name}"


def _user_name(settings: ConnectionSettings) -> str:
    """Returns a database's user name, which is not secret even if the password is the same."""
    return (make_url(settings.url).username or "") if isinstance(settings, SqlConnection) else ""


def _require(saved: dict[str, SavedConnection], name: str) -> SavedConnection:
    if name not in saved:
        raise NotFound(f"There is no connection named {name}.{hint(name, saved)}")
    return saved[name]


def _checked_secret(settings: ConnectionSettings, secret: str) -> str:
    if settings.kind in ("smtp", "sql") or (settings.kind == "http" and settings.auth == "basic"):
        return secret
    if isinstance(settings, McpConnection) and settings.command and not settings.key_name:
        raise BadInput("Name the variable in which the program expects its key.")
    try:
        return clean_key(secret)
    except ValueError as error:
        raise BadInput(f"The key cannot be used: {error}.") from None


def _test_problem(saved: SavedConnection) -> str | None:
    """Says why the last test does not show that steps can use the connection."""
    settings, test = saved.settings, saved.test
    if test is None or not test.ok:
        return test.message if test else "It has not been tested."
    if isinstance(settings, McpConnection) and not test.tools:
        return "It answers, but offers no tools."
    is_only_read = isinstance(settings, SqlConnection) and not settings.allow_changes
    # Other databases may have more schemas.
    if is_only_read and settings.address().startswith("sqlite") and not test.tables:
        return "The file opens, but has no tables to read."
    return None


def _missing_table_or_tool(binding: Binding, saved: SavedConnection) -> str | None:
    """Reports a table or tool that the step uses and the last test did not find."""
    if saved.test is None or not saved.test.ok:
        return None
    is_sql = binding.kind == "sql"
    known = [table.lower() for table in saved.test.tables] if is_sql else [tool.name for tool in saved.test.tools]
    for name in binding.uses:
        if name not in known and not (is_sql and ("." in name or name.startswith(("sqlite_", "pg_")))):
            what = f"{'table' if is_sql else 'tool'} {name}"
            return f"{binding.name} has no {what}.{hint(name, known)} If it is new, test the connection again."
    return None


def _unsent_secrets(workflow: Workflow) -> Iterator[Need]:
    """Finds steps that would send a `[secret NAME]` mark, directly or from a variable, in place of the secret."""
    marked: dict[tuple[str, ...], object] = {
        ("vars", name): value for name, value in workflow.variables.items() if MARK.search(str(value))
    }
    for step in walk(workflow.steps):
        written = str([step.url, step.query, step.headers, step.body]) if isinstance(step, HttpStep) else ""
        written += step.code if isinstance(step, CodeStep) else step.text if isinstance(step, TemplateStep) else ""
        written += str([marked.get(reference.path[:2]) for reference in references(step)]) if marked else ""
        for name in dict.fromkeys(name for name in MARK.findall(written) if not name.startswith(MOVED)):
            reason = f"Only a connection can send the secret {name}. Add one with it, for {titles([step])}."
            yield Need(kind="secret", name=name, reason=reason, steps=[step.id])
