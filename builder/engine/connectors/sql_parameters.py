"""Binds a step's values to the parameters of its statement. A value never becomes part of the SQL."""

import json
import re
from collections.abc import Collection
from decimal import Decimal
from typing import Any

from sqlalchemy import ARRAY, BindParameter, Connection, TextClause, bindparam, literal, text
from sqlalchemy.types import NullType

from builder.engine.errors import StepError
from contract.shape import Json, JsonObject
from contract.wording import hint

COMMENT_OR_CAST = re.compile(
    r"""'[^']*'|"[^"]*"|(?P<comment>--[^\n]*|/\*.*?\*/)|(?P<cast>(?<![:\w\\]):\w+(?=::))""", re.DOTALL
)
PARAMETER = re.compile(r"(?<![:\w\\]):(\w+)(?![:\w])(?=(\s+is\s+(?:not\s+)?null\b)?)", re.IGNORECASE)
GROUPING = re.compile(r"\b(?:group|order)\s+by\b.*", re.IGNORECASE | re.DOTALL)
LISTED = re.compile(r"\b((?:not\s+)?in|values(?!\s*\())\s*(\()?\s*(?<!\w):(\w+)(?(2)\s*\))", re.IGNORECASE)
EACH = "__each"  # ends the name of a parameter whose list is expanded
IN_NOTHING = {"in": "= any('{}')", "not": "<> all('{}')"}  # SQLAlchemy's empty list fits only integers on PostgreSQL
JSON_OIDS = (114, 3802)
UNTYPED_STATES = (b"42P18", b"42P08", b"42725", b"42804")  # PostgreSQL could not tell a parameter's type


def check_parameters(statement: str, values: JsonObject) -> None:
    for name, _ in PARAMETER.findall(_normalized(statement)):
        if name not in values:
            message = f"The statement reads :{name}, which is not among the parameters.{hint(name, values)}"
            raise StepError("bad_setting", message, field="parameters")


def bind(connection: Connection, statement: str, values: JsonObject) -> TextClause:
    """A list is expanded after IN. Elsewhere it is JSON text, as an object is, unless PostgreSQL wants an array."""
    is_postgres = connection.dialect.name == "postgresql"

    def listed(found: re.Match[str]) -> str:
        empty = is_postgres and values.get(found[3]) == [] and IN_NOTHING.get(found[1].split()[0].lower())
        return empty or f"{found[1]} :{found[3]}{EACH}"

    def copied(found: re.Match[str]) -> str:
        """Each use gets a type of its own, but an expression that rows are grouped by must stay the same throughout."""
        name = (
            f"{'tested' if found[2] else 'shared'}_{found[1]}" if found[1] in grouped else f"p{len(given)}_{found[1]}"
        )
        given[name] = values[found[1] if found[1] in values else found[1].removesuffix(EACH)]
        return f":{name}"

    given: JsonObject = {}
    statement = LISTED.sub(listed, _normalized(statement))
    grouped = {name for rest in GROUPING.findall(statement) for name, _ in PARAMETER.findall(rest)}
    statement = PARAMETER.sub(copied, statement)
    if given and connection.dialect.driver == "psycopg":
        return _bind_by_inference(connection, text(statement), given)
    return text(statement).bindparams(*(_parameter(name, value) for name, value in given.items()))


def _normalized(statement: str) -> str:
    """SQLAlchemy would find a parameter in a comment, and miss one before a cast."""
    return COMMENT_OR_CAST.sub(
        lambda found: (
            found[0].replace(":", " ") if found["comment"] else f"({found[0]})" if found["cast"] else found[0]
        ),
        statement,
    )


def _parameter(name: str, value: Json) -> BindParameter[Any]:
    if name.endswith(EACH):
        return bindparam(name, value if isinstance(value, list) else [value], expanding=True)
    return bindparam(name, json.dumps(value) if isinstance(value, dict | list) else value)


def _bind_by_inference(connection: Connection, clause: TextClause, given: JsonObject) -> TextClause:
    """Lets PostgreSQL infer each type, as it does for quoted text. Where it cannot, the value keeps its own type."""
    driver: Any = connection.connection.driver_connection
    dialect = type(connection.dialect)(paramstyle="numeric_dollar")  # type: ignore[call-arg]
    typed: set[str] = set()

    def bound(as_json: Collection[str] = ()) -> TextClause:
        return clause.bindparams(*(_inferred(n, v, n in typed, n in as_json) for n, v in given.items()))

    while True:
        compiled = bound().compile(dialect=dialect, compile_kwargs={"render_postcompile": True})
        names = compiled.positiontup or []
        with driver.transaction(force_rollback=True):  # this only parses the statement
            parsed = driver.pgconn.prepare(b"", compiled.string.encode(driver.info.encoding, "replace"))
            if not parsed.error_message:
                types = driver.pgconn.describe_prepared(b"")
                return bound([name for at, name in enumerate(names) if types.param_type(at) in JSON_OIDS])
        blamed = re.search(rb"\$(\d+)", parsed.error_field(ord("M")) or b"")
        unsure = set(names[int(blamed[1]) - 1 : int(blamed[1])] if blamed else names)
        if parsed.error_field(ord("C")) not in UNTYPED_STATES or unsure <= typed:
            return bound()  # running it reports the error
        typed |= unsure


def _inferred(name: str, value: Json, is_typed: bool, as_json: bool) -> BindParameter[Any]:
    if isinstance(value, float) and not name.endswith(EACH):  # as a double, it would not fit `round(x, 2)`
        return bindparam(name, Decimal(str(value)))
    parameter = _parameter(name, value)
    if isinstance(value, list) and not (parameter.expanding or as_json):
        items = [json.dumps(item) if isinstance(item, dict) else item for item in value]
        if is_typed:
            return bindparam(name, items, type_=ARRAY(literal(next((i for i in items if i is not None), "")).type))
        return bindparam(name, _as_texts(items), type_=NullType())  # psycopg sends these with no type
    if isinstance(value, int):
        return parameter
    own_type = literal("").type if is_typed else NullType()
    return bindparam(name, parameter.value, type_=own_type, expanding=parameter.expanding)


def _as_texts(items: list[Any]) -> list[Any]:
    return [_as_texts(item) if isinstance(item, list) else item if item is None else str(item) for item in items]
