from tests.support.systems import KEY
from tests.support.web_service import WebService


def test_a_connection_is_added_tested_and_removed_and_its_key_never_comes_back(http):
    with WebService({"GET /me": {"json": {}}}) as service:
        replies = [
            http.put("/api/connections/crm/curl", json={"line": f"curl {service.url}/me -H 'X-Api-Key: {KEY}'"}),
            http.post("/api/connections/crm/test"),
        ]
    states = [(reply.json()["state"], reply.json()["audited"]) for reply in replies]
    assert states == [("needs_setup", False), ("ready", False)]
    assert not any(KEY in reply.text for reply in [*replies, http.get("/api/connections")])
    assert http.delete("/api/connections/crm").json()["connections"] == []
    assert (http.get("/api/secrets").json(), http.post("/api/connections/crm/test").status_code) == (
        {"secrets": []},
        404,
    )


def test_no_request_can_name_a_program_to_run(http):
    refused = http.put("/api/connections/tools", json={"settings": {"kind": "mcp", "command": ["no-such-program"]}})
    assert (refused.status_code, http.get("/api/connections").json()["connections"]) == (400, [])
