"""Defines operations that need a model. Each works on one text, or on each item of a list or row of a table."""

import re
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from builder.planner.offline.context import csv_rows
from builder.planner.offline.example_files import is_document
from builder.planner.offline.operations.decisions import merge_branches
from builder.planner.offline.operations.model_slots import NO_MODEL, TextSource, is_readable
from builder.planner.offline.operations.registry import Apply, Readings, operation
from builder.planner.offline.operations.values import current_values
from builder.planner.offline.partial_plan import INPUTS, PartialPlan, TableRef, Term, column, literal, type_of
from builder.planner.offline.terms import is_prose
from builder.planner.offline.words import identifier, listed, name_match, sentence, singular
from contract.workflow.connector_steps import HttpStep
from contract.workflow.model_steps import ClassifyStep, ExtractFieldsStep, LlmStep, WantedField
from contract.workflow.table import Columns

Task: TypeAlias = Callable[[PartialPlan, str], PartialPlan]
"""Adds the steps that read a text, given as a template, and gives their results."""
SENTIMENTS = ("positive", "negative", "neutral")
AMOUNTS = ("amount", "total", "price", "cost", "quantity", "age", "salary", "budget")


def model_task(*wordings: str, offer: str = "") -> Callable[[Apply], Apply]:
    """Registers an operation both for single values and for rows."""
    lead, end = "[(use|have|ask|get) (ai|llm|model) [to]]", "[(with|using) (ai|llm|model)]"
    whole = [f"{lead} {wording} {end}" for wording in wordings]
    return lambda apply: operation("values", *whole, offer=offer)(operation("rows", *whole)(apply))


def _readings(
    plan: PartialPlan, source: TextSource, task: Task, follows_on: bool = False, at_once: bool = False
) -> Readings:
    """Applies the task to each possible source. With `follows_on`, "it" is the text that a model last wrote."""
    made = (*plan.results, *(plan.table.columns if plan.table else ()))
    written = tuple(term for term in made if term.by_model and not term.samples and follows_on and not source.named)
    terms = source.terms or written[-1:] or plan.topic
    for texts in [terms] if terms else _unnamed(plan):
        start = plan.using(*texts).but(topic=plan.topic if texts[0].by_model else texts)
        if texts[0].type == "list" and not at_once:
            start = _as_table(start, texts[0])
            texts = start.topic
        if not texts[0].in_row:
            values = (*start.values, *(term for term in texts if term not in start.values))
            yield task(start.but(values=values), str(texts[0].value))
        elif start.table and at_once:
            rows = start.on_rows("texts", "Gather the texts", Columns(set={t.name: t.value for t in texts}, only=True))
            yield task(rows, f"{{{{ {rows.rows.expression} }}}}").but(table=None, topic=())
        elif start.table:
            text = "\n".join(f"{term.name}: " * (len(texts) > 1) + str(term.value) for term in texts)
            yield start.for_each_row(task(start.inside(), text))


def _unnamed(plan: PartialPlan) -> Iterator[tuple[Term, ...]]:
    """Yields what "it" or "them" may refer to: the latest text, the prose in the table, or an input."""
    pages = [
        Term("page", f"{s.id}.text", "text") for s in plan.steps[-1:] if isinstance(s, HttpStep) and not s.writes()
    ]
    latest = [term for term in plan.results[-1:] if term.type == "text"] or pages
    given = (term for term in plan.values if term.expression.startswith(INPUTS) or is_document(term))
    inputs = list(filter(is_readable, given))
    table = plan.table
    if latest:
        yield (latest[0],)
    elif table and table.open_owner and not table.reader:
        yield (Term("row", "row | to_json", "text"),)
    elif table and not any(name_match(table.name, term.name) for term in inputs):
        yield from filter(None, [tuple(term for term in table.columns if term.type == "text" and is_prose(term))])
    elif plan.context.open and not inputs:
        yield from ((term,) for term in current_values(plan, "text"))
    else:
        yield from ((term,) for term in [term for term in inputs if is_prose(term)] or inputs)


def _as_table(plan: PartialPlan, items: Term) -> PartialPlan:
    """Turns a list of texts into rows, so that any operation on rows can follow."""
    item = column(singular(items.name), "text")
    rows = plan.but(table=TableRef(items.name, items.expression, (item,)), topic=(item,))
    change = Columns(set={item.name: "{{ row }}"}, only=True)
    return rows.on_rows(f"list {items.name}", f"Make a row of each {item.name}", change)


def _writing(name: str, title: str, prompt: str, *aliases: str) -> Task:
    def write(plan: PartialPlan, text: str) -> PartialPlan:
        order = f"{prompt}. Give only the {name}."
        step = LlmStep(id=plan.new_id(name), title=sentence(title), prompt=order, attachments={"text": text})
        return plan.then(step).giving(Term(name, f"{step.id}.text", "text", aliases=aliases, by_model=True))

    return write


@model_task(
    "(summarise|summarize|sum up|condense) {source} [,] [{manners}] [{together:together}]",
    "(write|make|create|produce|generate|@give) [{quality}] (summary|summaries|tldr) (of|for) {source} [{manners}]",
    offer="Summarise the text in one sentence",
)
def summarise(
    plan: PartialPlan, source: TextSource, manners: str = "", quality: str = "", together: bool = False
) -> Readings:
    how = listed([words for words in (manners, quality and f"keeping it {quality}") if words])
    task = _writing("summary", f"summarise {how}", f"Summarise the text {how or 'briefly'}")
    expected = list(plan.context.expected.values())
    one_text = bool(expected) and all(isinstance(value, str) and not csv_rows(value) for value in expected)
    if all(is_prose(term) or not term.samples for term in source.terms):  # Summarizing a status means counting it.
        yield from _readings(plan, source, task, at_once=together or one_text)


@model_task(
    "translate {source} [from {origin:language}] (to|into|in) {languages:language+} [{manners}]",
    offer="Translate the text into …",
)
def translate(
    plan: PartialPlan, source: TextSource, languages: tuple[str, ...], origin: str = "", manners: str = ""
) -> Readings:
    def task(inner: PartialPlan, text: str) -> PartialPlan:
        for language in map(str.title, languages):
            way = " ".join(filter(None, (origin and f"from {origin.title()}", f"into {language}", manners)))
            name = "translation" if len(languages) == 1 else f"{language.lower()} translation"
            inner = _writing(name, f"translate {way}", f"Translate the text {way}", language, "translated")(inner, text)
        return inner

    yield from _readings(plan, source, task, follows_on=True)


@model_task(
    "(draft|write|compose|generate|suggest) {writing} [{manners}] (to|for|about|from|based on) {source}"
    " [,] [{more:manners}]",
    "(draft|write|compose|suggest) {writing} [{manners}] {source:unsaid}",
    offer="Draft a reply to the message",
)
def draft(plan: PartialPlan, writing: str, source: TextSource, manners: str = "", more: str = "") -> Readings:
    name = singular(writing.lower().split()[-1].replace("line", "subject line"))
    what = " ".join(filter(None, (singular(writing), manners, more)))
    if source.named or plan.topic:
        task = _writing(name, f"draft the {what}", f"Write one {what}, for the text. Invent no facts", "draft")
        yield from _readings(plan, source, task)


@model_task(
    "(rewrite|rephrase|reword) {source} [(to be|so it is|so its|to sound) [more] {quality}] [{manners}]",
    "(proofread|(fix|correct) (grammar|spelling|typos) [and (grammar|spelling)] (in|of)) {mended:source}",
)
def rewrite(
    plan: PartialPlan, source: TextSource | None = None, mended: TextSource | None = None, **how: str
) -> Readings:
    way = " ".join(filter(None, (how.get("quality") and f"to be more {how['quality']}", how.get("manners"))))
    title = f"Rewrite the text {way}".strip() if source else "Correct the spelling and grammar of the text"
    task = _writing("new text", title, f"{title}, keeping its meaning", "rewritten", "corrected")
    yield from _readings(plan, source or mended or TextSource(), task, follows_on=True)


ASPECT = "[(by|based on|according to|(to|into) (right|correct|appropriate|best)) {aspect:item}]"
CLASS_WORDS = "(categories|teams|groups|queues)"
AMONG = f"[as|into|to|between|:|-|LP] [one of|either] [[these] [{{count}}] {CLASS_WORDS} [:]] {{classes}} [RP]"


@model_task(f"(route|triage|assign) {{source:unkeyed}} {ASPECT} {AMONG}", offer="Route the text to … or …")
def route(plan: PartialPlan, **slots: Any) -> Readings:
    yield from classify(plan, **slots, branches=True)


@model_task(
    f"(classify|categorise|categorize|label|tag) {{source:unkeyed}} {ASPECT} {AMONG}",
    f"(classify|detect|rate|analyse|analyze|@work_out) {{aspect:feeling}} of {{source:unkeyed}} [{AMONG}]",
    "(classify|categorise|categorize|label|tag) {source:unkeyed} by {aspect:feeling}",
    "sort {source:unkeyed} into {classes}",
    "is {source:unkeyed} {classes}",
    "(decide|tell|say|determine|detect|check) (whether|if) {source:unkeyed} (is|are|sounds) [about] {classes}",
    offer="Classify the text as … or …",
)
def classify(
    plan: PartialPlan,
    source: TextSource,
    classes: tuple[str, ...] = (),
    aspect: str = "",
    count: int = 0,
    branches: bool = False,
) -> Readings:
    shown = {value.lower(): value for _, value in plan.context.expected_parts if isinstance(value, str)}
    names = tuple(shown.get(name.lower(), name) for name in classes or SENTIMENTS * (aspect == "sentiment"))
    name = aspect.lower() or ("route" if branches else "category")

    def task(inner: PartialPlan, text: str) -> PartialPlan:
        step = ClassifyStep(
            id=inner.new_id(f"choose {name}"),
            title=f"Choose the {name}: {listed(list(names), 'or')}",
            text=text,
            classes=dict.fromkeys(names, ""),
            instructions=f"Decide by {aspect}." * bool(aspect),
        )
        inner, chosen = inner.then(step), f"{step.id}.label"
        if branches:
            inner = merge_branches(
                inner, name, [(f"{step.id}.{one}", f"Route to {one}", literal(one)) for one in names]
            )
            chosen = f"{inner.tail[0]}.value"
        aliases = ("label", "class", "category", *(("team", "route") if branches else ()))
        return inner.giving(Term(name, chosen, "text", samples=names, aliases=aliases, by_model=True))

    if len({*map(str.lower, names)}) == len(names) > 1 and count in (0, len(names)):
        yield from _readings(plan, source, task)


@model_task(
    "(extract|pull [out]|pick out) {names:item+} (from|out of) {source:unkeyed}",
    "from {source:unkeyed} [,] (extract|pull out) {names:item+}",
    "(extract|pull out) {names:item+} {source:unsaid}",
    offer="Extract the … from the text",
)
def extract_fields(plan: PartialPlan, names: tuple[str, ...], source: TextSource) -> Readings:
    fields = dict(_field(plan, name) for name in names)

    def task(inner: PartialPlan, text: str) -> PartialPlan:
        id = inner.new_id("extract fields")
        inner = inner.then(
            ExtractFieldsStep(id=id, title=f"Extract the {listed(list(names))}", text=text, fields=fields)
        )
        if any(isinstance(value, dict) and value.keys() == fields.keys() for value in inner.context.expected.values()):
            return inner.giving(Term("fields", id, "object", by_model=True))
        for key, field in fields.items():
            type = "text" if field.type == "date" else "list" if field.type == "table" else field.type
            inner = inner.giving(Term(key, f"{id}.{key}", type, aliases=(field.description,), by_model=True))
        return inner

    has_prose = all(is_prose(term) or not term.samples for term in source.terms)
    is_column = plan.table and any(name_match(name, t.name) == 2 for name in names for t in plan.table.columns)
    if has_prose and not is_column and len(fields) == len(names) and (source.named or source.terms or plan.topic):
        yield from _readings(plan, source, task)


def _field(plan: PartialPlan, said: str) -> tuple[str, WantedField]:
    """Takes a field's name and type from the example, or else guesses them from its words."""
    shown = [
        (key, value) for key, value in plan.context.expected_parts if name_match(said, key) or name_match(key, said)
    ]
    key, value = max(shown, key=lambda pair: name_match(said, pair[0]), default=(said, None))
    last = said.lower().split()[-1]
    usual: Any
    usual = "date" if last == "date" else "number" if last in AMOUNTS else "list" if singular(last) != last else "text"
    type: Any = "date" if re.fullmatch(r"\d{4}-\d\d-\d\d", str(value)) else type_of([value])
    name = key if re.fullmatch(r"[A-Za-z]\w{0,60}", key, re.ASCII) else identifier(key)
    return name, WantedField(type=usual if type in ("any", "object") else type, description=said)


@operation("values", NO_MODEL, attaches=True)
def no_model(plan: PartialPlan) -> Readings:
    """Accepts "no model". The `source` slot matches nothing in such a goal."""
    yield plan
