from tests.support.command import sayflow, write_flow
from tests.support.flows import chain, output, step
from tests.support.systems import KEY, shop
from tests.support.web_service import WebService


def test_a_workflow_file_binds_by_name_to_a_connection_made_here(tmp_path):
    ask = step("sql", "ask", connection="shop", statement="select count(*) as n from orders")
    file = write_flow(tmp_path / "flow.json", {"name": "n", "steps": chain(ask, output(n="{{ ask.rows[0].n }}"))})
    assert [need["name"] for need in sayflow("check", file, "--json").json["needs"]] == ["shop"]
    assert "It has 1 table." in sayflow("connections", "add", "sql", "shop", shop(tmp_path / "shop.db")).out
    assert sayflow("run", file, "--json").json["outputs"] == {"n": 3}
    sayflow("resources", "audit", "connection", "shop")
    assert "shop (audited): ready" in sayflow("connections", "list").out
    (tmp_path / "shop.db").unlink()
    failed = sayflow("connections", "test", "shop", "--json")
    assert (failed.code, failed.json["error"]) == (1, failed.json["problem"])
    sayflow("connections", "remove", "shop")
    assert sayflow("connections", "list", "--json").json == {"connections": []}


def test_a_key_is_read_from_standard_input(monkeypatch):
    monkeypatch.setattr("builder.cli.terminal.read_stdin", lambda: KEY)
    with WebService({"GET /me": {"json": {}}}) as service:
        done = sayflow("connections", "add", "http", "crm", service.url, "--auth=bearer", "--test-path=me", "--json")
    assert (done.code, KEY in done.out, service.requests[0].headers["authorization"]) == (0, False, f"Bearer {KEY}")
    assert "starts with http" in sayflow("connections", "add", "http", "crm", "crm.invalid").err


def test_a_programs_paths_are_saved_whole_so_that_it_starts_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("notes.py", "run"):
        (tmp_path / name).touch()
    saved = sayflow("connections", "add", "mcp", "notes", "--no-test", "--json", "--", "uv", "run", "notes.py", "v1.2")
    assert saved.json["settings"]["command"] == ["uv", "run", str(tmp_path / "notes.py"), "v1.2"]


def test_a_service_with_nothing_at_its_base_is_ready_once_a_path_is_named(monkeypatch):
    monkeypatch.setattr("builder.cli.terminal.read_stdin", lambda: KEY)
    with WebService({"GET /me": {"json": {}}}) as service:
        added = sayflow("connections", "add", "http", "crm", service.url, "--auth=bearer")
        assert (added.code, "not ready" in added.out, "404" in added.out) == (1, True, True)
        assert sayflow("connections", "test", "crm", "--test-path", "/me").code == 0
    assert service.requests[-1].headers["authorization"] == f"Bearer {KEY}"
