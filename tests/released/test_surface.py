import click
import pytest

from builder.cli import sayflow
from builder.engine.language.filters import FILTERS
from tools import surface

ADVICE = """
People's files and scripts rely on these, so put them back, or make the new part optional. To break them on purpose,
edit tests/released/surface.txt by hand. Additions never fail here: `make generate` records them."""
BEFORE = {"step a", "step a: url (required)", "step a: method (optional)", "step a: method = GET"}


def test_nothing_that_was_released_is_removed_or_newly_required():
    assert surface.recorded()
    found = surface.breaks(surface.recorded(), surface.today())
    assert not found, "\n".join(found) + ADVICE


def test_real_removals_and_demands_are_noticed(monkeypatch):
    before = surface.today()
    (out,) = [each for each in sayflow.commands["build"].params if each.opts == ["--out"]]
    monkeypatch.setattr(out, "required", True)
    monkeypatch.delitem(sayflow.commands, "pytest-plugin")
    monkeypatch.setitem(sayflow.commands, "new", click.Command("new", params=[click.Argument(["file"])]))
    monkeypatch.delitem(FILTERS, "upper")
    assert surface.breaks(before, surface.today()) == [
        "removed: command sayflow pytest-plugin",
        "removed: filter upper",
        "was not required: command sayflow build: --out (required)",
    ]


@pytest.mark.parametrize(
    ("gone", "new", "breaks"),
    [
        ([], ["step a: body (optional)", "step b", "step b: text (required)"], False),
        (["step a: url (required)"], ["step a: url (optional)"], False),
        (["step a: method = GET"], [], True),
        (["step a: method (optional)"], ["step a: method (required)"], True),
        ([], ["step a: body (required)"], True),
    ],
)
def test_generating_records_what_is_harmless_and_cannot_hide_a_break(gone, new, breaks):
    now = BEFORE - set(gone) | set(new)
    after = set(surface.extended(BEFORE, now).removeprefix(surface.HEADING).splitlines())
    assert after == (BEFORE if breaks else now)
    assert bool(surface.breaks(BEFORE, now)) == bool(surface.breaks(after, now)) == breaks
