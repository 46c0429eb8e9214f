"""`sayflow serve` and `sayflow worker`."""

import click

from builder.cli.context import apply_settings, open_app
from builder.cli.group import sayflow
from contract.errors import BadInput


@sayflow.command(cls=click.Command)
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 picks a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def serve(host: str, port: int, no_browser: bool) -> None:
    """Serve the page and the API."""
    from builder.server import listen

    listen.serve(apply_settings(), host, port, not no_browser)


@sayflow.command(cls=click.Command)
@click.option("--host", default="127.0.0.1", show_default=True, help="Where --port listens.")
@click.option("--port", type=click.IntRange(0, 65535), help="Answer /healthz, /readyz and /metrics here.")
def worker(host: str, port: int | None) -> None:
    """Take runs and building work from the servers on a PostgreSQL database."""
    if not apply_settings().database_url:
        raise BadInput(
            "A worker needs PostgreSQL: set SAYFLOW_DATABASE_URL as for the servers. "
            "On SQLite, `sayflow serve` does all the work itself."
        )
    app = open_app()  # opened first, because its error names the extra to install
    from builder.worker import work

    if port is not None:
        from builder.server.listen import serving_probes

        port = click.get_current_context().with_resource(serving_probes(app, host, port))
        click.echo(f"The worker answers /healthz, /readyz and /metrics on port {port} of {host}.", err=True)
    work(app)
