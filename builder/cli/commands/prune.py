"""`sayflow runs prune`."""

import click

from builder.cli.endings import Ending, json_option
from builder.cli.opening import open_app
from builder.cli.terminal import show


@click.command()
@click.option("--days", type=click.IntRange(1, 36_500), help="Keep this many days of runs. [default: as in Settings]")
@click.option("--dry-run", is_flag=True, help="Only count.")
@json_option
def prune(days: int | None, dry_run: bool) -> Ending:
    """Remove old runs that have ended, with their steps and files."""
    from contract.wording import count

    pruner = open_app().pruner
    if (days := days or pruner.policy().days) is None:
        raise click.UsageError("Runs are kept for ever. Give --days, or choose how long to keep them in Settings.")
    found = pruner.prune(days, dry_run=dry_run)
    parts = [f"{count(found.runs, 'run')} that ended before {found.before:%Y-%m-%d}"]
    parts += [count(found.uploads, "expired upload")] if found.uploads else []
    said = f"{'Would remove' if dry_run else 'Removed'} {', '.join(parts)}."
    return Ending({**found.model_dump(mode="json"), "dry_run": dry_run}, lambda: show(said))
