import signal
import sys

import httpx
import pytest
from websockets.exceptions import ConnectionClosed

from builder.server.listen import listening
from contract.errors import BadInput, Unavailable
from tests.support.server import PATIENCE, Conversation, client, receive, serving


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "site.example"])
def test_it_refuses_to_listen_beyond_loopback_and_says_why(app, host):
    with pytest.raises(BadInput, match="no accounts"), listening(app, host):
        pass


def test_a_taken_or_impossible_port_is_a_clear_error(app, http):
    port = http.base_url.port
    with pytest.raises(Unavailable, match=f"port {port} .*another program"), listening(app, port=port):
        pass
    with pytest.raises(BadInput, match="65535"), listening(app, port=70_000):
        pass


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_stopping_tells_sockets_that_it_is_going_away_and_exits_cleanly(stop):
    with serving("--no-browser") as (process, address), client(address) as http:
        with Conversation(http).socket() as socket, pytest.raises(ConnectionClosed) as closed:
            process.send_signal(stop)
            receive(socket, lambda frame: False)
        assert closed.value.rcvd.code == 1001
        assert process.communicate(timeout=PATIENCE) == ("", "")
        assert process.returncode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a display")
@pytest.mark.parametrize("display", [":99", ""])
def test_a_browser_opens_only_where_there_is_a_display(monkeypatch, display):
    monkeypatch.setenv("BROWSER", "echo")
    monkeypatch.setenv("DISPLAY", display)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    with serving() as (process, address):
        if display:
            opened, _, ticket = process.stdout.readline().strip().partition("/?token=")
            with client(opened, None) as browser:
                assert [browser.post("/api/me", json={"password": ticket}).status_code for _ in "12"] == [200, 401]
        else:
            assert httpx.get(f"{address}/healthz", trust_env=False).status_code == 200
            process.terminate()
            assert process.communicate(timeout=PATIENCE)[0] == ""
