def test_a_document_is_uploaded_searched_audited_and_removed(http):
    path, name = "/api/knowledge/手册", {"name": "hr/休假 #1.md"}
    added = http.post(f"{path}/documents", params=name, content="# 休假\n年假十五天。".encode())
    assert added.json()["document"]["passages"] == 1
    (passage,) = http.post(f"{path}/search", json={"query": "年假"}).json()["passages"]
    assert (passage["document"], passage["headings"]) == (name["name"], ["休假"])

    mark = {"kind": "knowledge", "name": "手册", "audited": True}
    assert http.put("/api/resources/audit", json=mark).json()["resources"][0]["audited"]
    (base,) = http.delete(f"{path}/documents", params=name).json()["bases"]
    assert (base["documents"], base["audited"]) == ([], False)
    assert http.delete(path).json()["bases"] == []
    assert http.put("/api/resources/audit", json=mark).status_code == 404


def test_bad_requests_are_named_and_make_no_base(http):
    replies = [
        http.post("/api/knowledge/b/documents", content=b"No name"),
        http.post("/api/knowledge/b/documents?name=a.txt", content=b" "),
        http.post("/api/knowledge/b/search", json={"query": "a", "limit": 0}),
        http.post("/api/knowledge/b/search", json={"query": "a"}),
    ]
    assert [reply.status_code for reply in replies] == [400, 400, 400, 404]
    assert http.get("/api/knowledge").json()["bases"] == []
