"""The files that each release left in tests/released, and a caller of the API in this process."""

from pathlib import Path

from builder.server.factory import create_app

FOLDER = Path(__file__).parents[1] / "released"
RELEASES = sorted(file.parent for file in FOLDER.glob("*/data.zip"))


def asking_as(app, token):
    client = create_app(app).test_client()

    def ask(route, token=token, /, **body):
        method, path = route.split()
        reply = client.open(path, method=method, json=body, headers={"Authorization": f"Bearer {token}"})
        assert reply.status_code < 300, f"{route}: {reply.text}"
        return reply.json if reply.is_json else reply.text

    return ask
