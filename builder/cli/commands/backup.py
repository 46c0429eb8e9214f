"""`sayflow backup` and `sayflow restore`."""

from pathlib import Path

import click

from builder.cli.context import FILE
from builder.cli.group import sayflow
from builder.cli.results import CommandResult, text_result
from contract.wording import count


@sayflow.command()
@click.argument("file", type=FILE)
@click.option("--with-key", is_flag=True, help="Put the secrets' key in too. Whoever has the file can then read them.")
def backup(file: Path, with_key: bool) -> CommandResult:
    """Write everything to one new file. Servers may keep running."""
    from builder.maintenance.backup import back_up
    from builder.settings import read_settings

    done = back_up(read_settings(), file, with_key=with_key)
    lines = [f"Wrote {count(done.rows, 'row')} of {done.database} to {file}."]
    if done.secrets and with_key:
        lines.append("It holds the secrets and their key, so keep it as you would a password.")
    elif done.secrets:
        lines.append("It holds the secrets but not their key. Keep SAYFLOW_SECRET_KEY, or the file secret.key, too.")
    return text_result({"file": str(file), **done._asdict()}, *lines)


@sayflow.command()
@click.argument("file", type=FILE)
@click.option("--without-key", is_flag=True, help="Go on though the secrets cannot be read here.")
@click.option("--carry-on", is_flag=True, help="Let unfinished runs go on, as the original stopped before the backup.")
def restore(file: Path, without_key: bool, carry_on: bool) -> CommandResult:
    """Fill an empty database, of either kind, from a backup."""
    from builder.maintenance import backup
    from builder.settings import read_settings

    done = backup.restore(read_settings(), file, without_key=without_key, carry_on=carry_on)
    lines = [f"Restored {count(done.rows, 'row')} into {done.database}."]
    if done.paused:
        lines.append(f"Paused {count(done.paused, 'unfinished run')}: `sayflow runs inbox` shows what to do.")
    if done.secrets and without_key:
        lines.append("`sayflow secrets list` names the secrets that cannot be read.")
    return text_result({"file": str(file), **done._asdict()}, *lines)
