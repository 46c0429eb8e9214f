"""Renders cards, test reports and outputs for a terminal."""

import json
from collections.abc import Iterator

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from contract import cards
from contract.files import is_file, labelled
from contract.runs import Report, headline
from contract.shape import Json, JsonObject
from contract.workflow.ops import Change

ROWS_SHOWN = 50
COLOURS = {"passed": "green", "ran": "yellow", "unknown": "yellow", "failed": "red"}


def card_lines(card: cards.Card) -> Iterator[RenderableType]:
    match card:
        case cards.AssistantTurnCard() | cards.NoticeCard() | cards.DecisionCard():
            yield Text(card.text, "dim")
        case cards.FormCard():
            yield from (f"  - {requirement}" for requirement in card.requirements)
        case cards.ResourceSelectCard():
            for one in card.resources:
                marks = one.state.replace("needs_setup", "needs set-up") + (", audited" if one.audited else "")
                yield f"  {one.kind.capitalize()} {one.name} ({marks}): {one.reason}"
        case cards.PlanCard():
            yield Text(f"Plan {card.version}: {card.title}", "bold")
            for number, step in enumerate(card.steps, 1):
                yield f"  {number}. {step.title}" + (" (changes something outside)" if step.writes else "")
            yield from _change_lines(card.changes)
            yield from (f"  Assumes: {assumption}" for assumption in card.assumptions)
            if card.schedule:
                yield f"  Once published, it runs {card.schedule}."
            yield from (Text(f"  Left out: {left}", "yellow") for left in card.left_out)
            yield from (Text(f"  {claim.shortfall()}", "yellow") for claim in card.coverage if claim.lacks)
            yield from (Text(f"  Warning: {warning}", "yellow") for warning in card.warnings)
        case cards.ChangeSetCard(revision=None):
            yield Text(f"{card.reason} ({card.risk} risk)", "bold")
            yield from _change_lines(card.changes)
        case cards.TestResultCard():
            yield from report_lines(card.report)
        case cards.SummaryCard():
            yield from (Text(f"Warning: {need.reason}", "yellow") for need in card.needs if need.optional)
        case cards.ErrorCard():
            yield Text(f"{card.title}. {card.message}", "red")


def _change_lines(changes: list[Change]) -> Iterator[str]:
    for change in changes:
        yield f"  {change.kind.capitalize()}: {change.title}"
        if change.kind == "changed":
            yield from (f"    {field.path}: {_json(field.before)} -> {_json(field.after)}" for field in change.fields)


def report_lines(report: Report) -> Iterator[RenderableType]:
    for result in report.results:
        label = result.name + (" (made-up inputs)" if result.generated else "")
        yield Text.assemble("  ", (result.verdict.ljust(8), COLOURS[result.verdict]), label)
        causes = [mismatch.message for mismatch in result.mismatches]
        yield from (f"          {cause}" for cause in causes or ([result.fault.describe()] if result.fault else []))
        if result.doubt:
            yield f"          {result.doubt}"
        yield from (Text(f"          {note.describe()}", "yellow") for note in result.notes)
    yield Text(headline(report), COLOURS[report.verdict])
    if report.pinned:
        yield f"Answered from pinned replies: {', '.join(report.pinned)}"
    if report.unreached:
        yield f"No example reached: {', '.join(report.unreached)}"


def output_lines(outputs: JsonObject) -> Iterator[RenderableType]:
    for name, value in outputs.items():
        rows = [row for row in value if isinstance(row, dict)] if isinstance(value, list) else []
        if rows and rows == value and not any(map(is_file, rows)):
            yield _table(name, rows)
        else:
            yield f"{name}: {_cell(value)}"


def _table(title: str, rows: list[JsonObject]) -> Table:
    columns = list(dict.fromkeys(column for row in rows[:ROWS_SHOWN] for column in row))
    more = f"and {len(rows) - ROWS_SHOWN:,} more rows; --json has them all" if len(rows) > ROWS_SHOWN else None
    table = Table(*columns, title=title, title_justify="left", caption=more)
    for row in rows[:ROWS_SHOWN]:
        table.add_row(*(_cell(row.get(column)) for column in columns))
    return table


def _cell(value: Json) -> str:
    value = labelled(value)
    return "" if value is None else value if isinstance(value, str) else _json(value)


def _json(value: Json) -> str:
    return json.dumps(labelled(value), ensure_ascii=False)
