"""`sayflow serve`."""

import click

from builder.cli.output import open_app


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 picks a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def serve(host: str, port: int, no_browser: bool) -> None:
    """Serve the page and the API."""
    from builder import server

    server.serve(open_app(), host, port, not no_browser)
