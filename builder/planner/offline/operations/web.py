"""Defines operations that call a web service at an address from the goal."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from builder.planner.offline.conditions import Cond, assumed, condition, settled, spoken, terms_of
from builder.planner.offline.context import columns, fields, tables
from builder.planner.offline.grammar import GoalReader, SlotMatch, choices, phrase, scanner
from builder.planner.offline.operations.registry import Readings, operation
from builder.planner.offline.operations.rows import filtered
from builder.planner.offline.operations.templates import BLANK, FilledTemplate, filled
from builder.planner.offline.partial_plan import INPUTS, InputUse, PartialPlan, TableRef, Term, type_of
from builder.planner.offline.words import identifier, name_match, singular, tokenise
from contract.shape import Json
from contract.workflow.connector_steps import HttpStep
from contract.workflow.control_steps import BranchStep, Case
from contract.workflow.steps import ForEachStep

STATUS = "status code"


class WriteRequest(NamedTuple):
    method: Any
    url: FilledTemplate
    body: FilledTemplate = FilledTemplate("{{ row }}")


@scanner("url")
def _url(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    plain = [term for term in reader.terms if term.type in ("text", "number")]
    for end, address in _address(reader, at):
        if found := filled(address, reader, plain[0] if len(plain) == 1 else None):
            yield end, found


@scanner("address")
def _address(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    if reader.tokens[at].kind == "url":
        yield at + 1, reader.tokens[at].text


def _noun(url: object) -> str:
    """Returns the last fixed part of a URL's path, to name its step."""
    path = re.sub(r"\{\{.*?\}\}|\?.*", "", str(url)).split("/")[3:]
    return next((part for part in reversed(path) if part[:1].isalpha()), "reply")


def _seen(plan: PartialPlan, expression: str) -> list[Json]:
    results = plan.context.observe(plan, {"seen": f"{{{{ {expression} }}}}"})
    plan.context.fetch_error = next((r.fault.message for r in results if r.fault), plan.context.fetch_error)
    return [result.actual["seen"] for result in results if "seen" in result.actual]


def _with_reply(plan: PartialPlan, step: HttpStep) -> Readings:
    """Yields the plan with the reply's fields in scope, and then with each table in the reply as the current one."""
    any_status = plan.replacing(step, accept="any")
    replies = [r for r in _seen(any_status, f"[{step.id}.json, {step.id}.text]") if isinstance(r, list)]
    uses = frozenset([InputUse(step.id, STATUS, "number")])
    status = Term(STATUS, f"{step.id}.status", "number", uses, aliases=("http", "http status", "response"))
    as_json: tuple[Json, ...] = tuple(reply[0] for reply in replies if reply[0] is not None)
    samples = as_json or tuple(reply[1] for reply in replies)
    part = "text" if samples and not as_json else "json"
    found = list(
        fields(Term(_noun(step.url), f"{step.id}.{part}", type_of(samples), samples=samples, aliases=("reply", "json")))
    )
    kept = [term for term in plan.values if all(term.name != new.name for new in found[1:])]
    plan = plan.but(values=(*kept, *found, status), reply=found[0])
    yield plan
    yield from (plan.but(table=table, earlier=None) for table in tables(found))


GET = "(get|fetch|call|check|hit|download|read|query|request|ping|load|look [it|{known}] up|look up [{known}])"


@operation("values", f"{GET} [{{label}}] [from|at|on] {{url}}", "(send|make|do) get [request] to {url}", offer="GET …")
def get(plan: PartialPlan, url: FilledTemplate, label: str = "", known: Term | None = None) -> Readings:
    noun = _noun(url.value)
    if not label or name_match(label, noun) or " " not in label:  # One word names the reply, while more may qualify it.
        step = HttpStep(id=plan.new_id(f"get {noun}"), title=f"Get {noun}", url=str(url.value))
        yield from _with_reply(plan.then(step, *url.terms), step)


@operation("values", "[workflow [itself]|it] (shouldnt|should not|must not|mustnt|dont|do not|never) fail")
def never_fail(plan: PartialPlan) -> Readings:
    for step in [step for step in plan.steps if isinstance(step, HttpStep)][-1:]:
        yield plan.replacing(step, accept="any")


@operation(
    "values",
    f"for (each|every) {{label}} [(in|of) (list|{{known}})] [,] {GET} [from|at] {{address}}",
    f"{GET} {{address}} for (each|every) {{label}} [(in|of) (list|{{known}})]",
    "(look up|fetch|get|check) (each|every) {label} [(in|of) (list|{known})] (at|from|on) {address}",
    offer="For each … in the list, GET …",
)
def get_each(plan: PartialPlan, label: str, address: str, known: Term | None = None) -> Readings:
    id, key = plan.new_id(f"each {label}"), identifier(singular(label))
    for items in (term for term in plan.values if term.type == "list" and term in (known or term,)):
        item = list(fields(Term(key, f"{id}.item", type_of(items.items), samples=tuple(items.items))))
        url = filled(address, GoalReader([], plan, (*item, *(term for term in plan.values if term != items))), item[0])
        if url and any(term in item for term in url.terms):
            noun = _noun(url.value)
            call = HttpStep(id=plan.new_id(f"get {noun}"), title=f"Get {noun}", url=str(url.value))
            collect: Json = {key: item[0].value, "reply": f"{{{{ {call.id}.json }}}}"}
            each = ForEachStep(id=id, title=f"For each {label}", items=items.value, steps=[call], collect=collect)
            looped = plan.then(each, *url.terms)
            rows = [row for seen in _seen(looped, f"{id}.results") if isinstance(seen, list) for row in seen]
            named = {term.name: term for term in reversed(columns(rows)) if term.type != "object"}
            yield looped.but(table=TableRef(label, f"{id}.results", tuple(reversed(named.values()))), earlier=None)


def _part(text: str, reader: GoalReader) -> FilledTemplate | None:
    """Parses one value of a body: a quoted text that may have blanks, a name or a formula."""
    tokens = tokenise(re.sub(r"^<(.*)>$", r"\1", text.strip()))
    if len(tokens) == 1 and tokens[0].kind == "quoted":
        return filled(tokens[0].text[1:-1], reader)
    inner = GoalReader(tokens, reader.plan, reader.terms, reader.invent)
    truths = [FilledTemplate(value) for end, value in inner.read("truth", 0) if end == len(tokens)]
    fits = truths or [
        FilledTemplate(term.value, (term,)) for end, term in inner.read("formula", 0) if end == len(tokens)
    ]
    return fits[0] if len(fits) == 1 else None


def _body(parts: list[tuple[str, FilledTemplate]]) -> FilledTemplate:
    return FilledTemplate(
        {key: part.value for key, part in parts}, tuple(term for _, part in parts for term in part.terms)
    )


@scanner("body")
def _braces(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    token = reader.tokens[at]
    entries = re.findall(r'(?:"[^"]*"|<[^<>]*>|[^,])+', token.text[1:-1]) if token.kind == "braces" else []
    pairs = [re.fullmatch(r"""\s*["']?([\w -]+?)["']?\s*(?::(.+))?""", entry, re.DOTALL) for entry in entries]
    parts = [(pair[1], part) for pair in pairs if pair and (part := _part(pair[2] or pair[1], reader))]
    if entries and len(parts) == len(entries):
        yield at + 1, _body(parts)


phrase("entry", "{known}")(lambda known: (known.name, FilledTemplate(known.value, (known,))))
phrase("entry", "{label} (LP {formula} [, unchanged] RP|(=|:) {formula})")(
    lambda label, formula: (
        None if formula.literal and BLANK.search(formula.name) else (label, FilledTemplate(formula.value, (formula,)))
    )
)
phrase("entry", "{label} (LP {template} RP|(=|:) {template})")(lambda label, template: (label, template))


@phrase("body", "[json] [fields] {entries:entry+}")
def _fields(entries: tuple[tuple[str, FilledTemplate], ...]) -> FilledTemplate:
    whole = len(entries) == 1 and [term.type for term in entries[0][1].terms] == ["object"]
    return entries[0][1] if whole else _body(list(entries))


choices("method", {"post|send|forward|submit|send post [request]": "POST", "put": "PUT", "patch": "PATCH"})
phrase("request", "{method} {body} [as json] to {url}")(WriteRequest)
phrase("request", "{method} [it] [to] {url} (with|as) [json|body|json body] {body}")(WriteRequest)


def _write(plan: PartialPlan, request: WriteRequest) -> HttpStep:
    method, url, body = request
    id, title = plan.new_id(f"{method} {_noun(url.value)}"), f"{method} to {_noun(url.value)}"
    return HttpStep(id=id, title=title, method=method, url=str(url.value), body=body.value)


@operation(
    "values",
    "{request}",
    "(if|when|whenever) {cond} [,] [then] {request}",
    "{request} [[,] but] [only] (if|when) {cond}",
    offer="POST the … to …",
)
def send(plan: PartialPlan, request: WriteRequest, cond: Cond | None = None) -> Readings:
    step, terms = _write(plan, request), (*request.url.terms, *request.body.terms)
    if not cond:
        yield next(iter(_with_reply(plan.then(step, *terms), step)))
        return
    for bound in settled(cond, plan.values):
        cases = [Case(name="send", when=condition(bound))]
        branch = BranchStep(id=plan.new_id("should send"), title=f"Send only if {spoken(bound)}", cases=cases)
        sent = plan.then(branch, *terms_of(bound)).but(tail=(f"{branch.id}.send",)).then(step, *terms)
        flag = Term("sent", f"{branch.id}.case == 'send'", "boolean")
        sent = sent.assuming(*assumed(bound))
        yield sent.but(tail=(step.id, f"{branch.id}.else"), values=(*sent.values, flag), reply=flag)


@operation(
    "values",
    "(otherwise|else|if not) [,] ((do|send|post) nothing|(dont|do not) (send|post) [anything|it])",
    attaches=True,
)
def otherwise_nothing(plan: PartialPlan) -> Readings:
    if len(plan.tail) == 2:
        yield plan


choices("extent", {"(if|whether) [it|anything]": "boolean", "how many": "number"})


@operation("values", "(@give|say|count) {extent} (@is (sent|posted)|went out)")
def tell_what_was_sent(plan: PartialPlan, extent: str) -> Readings:
    yield from (plan.giving(term) for term in plan.values if (term.name, term.type) == ("sent", extent))


@operation("values", "@give {known} (from|in) (response|reply)")
def give_from_reply(plan: PartialPlan, known: Term) -> Readings:
    if not known.expression.startswith(INPUTS):
        yield plan.giving(known)


@operation(
    "rows",
    "{method} (each|every) [one|{_rows}|{which}] to {url} [(with|as) {body}]",
    "for (each|every) (one|{_rows}|{which}) [,] {request}",
    offer="POST each row to …",
)
def send_each(plan: PartialPlan, which: Cond | None = None, **said: Any) -> Readings:
    request = said.get("request") or WriteRequest(**said)
    for kept in filtered(plan.opened(), which):
        looped = kept.for_each_row(kept.inside().then(_write(kept, request), *request.url.terms, *request.body.terms))
        sent = Term("sent", f"{looped.tail[0]}.results | length", "number")
        yield looped.but(values=(*kept.values, sent), reply=sent)
