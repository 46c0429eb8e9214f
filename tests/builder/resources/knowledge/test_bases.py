import pytest
from hypothesis import given
from hypothesis import strategies as st

from builder.app import App
from builder.files.plain_text import Section
from builder.resources.knowledge.bases import Knowledge
from builder.resources.knowledge.embeddings import fuse_rankings
from builder.resources.knowledge.text import PASSAGE_CHARACTERS, split_passages
from builder.settings import Settings
from builder.store import fulltext
from contract.errors import BadInput, NotFound
from tests.support.documents import docx, pdf, xlsx
from tests.support.flows import flow, output, step
from tests.support.model_server import ModelServer
from tests.support.thinking import ran

HANDBOOK = b"# Leave\nEveryone gets 28 vacation days.\n# Travel\nTake the train, NOT a taxi.\n# Pets\nDogs are welcome."


@pytest.fixture
def knowledge(db):
    return Knowledge(db)


def sources(knowledge, query, base="b", limit=5):
    return [passage.source() for passage in knowledge.search(base, query, limit).passages]


@pytest.mark.parametrize(
    ("name", "make", "source"),
    [
        ("a.pdf", lambda: pdf("Intro", "Fees\nParking is free", bookmarks=[("Fees", 2)]), "a.pdf, Fees, page 2"),
        ("a.docx", lambda: docx((1, "Site"), (2, "Fees"), "Parking is free"), "a.docx, Site > Fees"),
        ("a.xlsx", lambda: xlsx([["x"]], Fees=[["item", "cost"], ["parking", 0]]), "a.xlsx, Fees"),
        ("a.csv", lambda: b"item;cost\r\nparking;0", "a.csv"),
        ("a.html", lambda: b"<html><h1>Fees</h1><p>Parking is free</p>", "a.html, Fees"),
        ("a.md", lambda: b"# Fees\nParking is free", "a.md, Fees"),
        ("a.txt", lambda: "Parking is free".encode("utf-16"), "a.txt"),
    ],
)
def test_each_format_is_found_with_its_headings_and_page(knowledge, name, make, source):
    knowledge.add("b", name, make())
    assert sources(knowledge, "Where can I park?") == [source]


@given(st.text("ab .\n。", max_size=60), st.integers(1, 90))
def test_chunking_loses_nothing_and_keeps_to_its_size(part, times):
    passages = split_passages([Section(part * times, ("H",), 3)], "d")
    assert "".join("".join(one.text for one in passages).split()) == "".join((part * times).split())
    assert all(len(one.text) <= PASSAGE_CHARACTERS and (one.headings, one.page) == (["H"], 3) for one in passages)


def test_each_piece_of_a_table_has_its_header_and_whole_rows():
    rows = [f"Item no. {number} | {number}" for number in range(300)]
    pieces = [one.text.split("\n") for one in split_passages([Section("\n".join(["name | cost", *rows]))], "d")]
    assert {piece[0] for piece in pieces} == {"name | cost"} and len(pieces) > 1
    assert [row for piece in pieces for row in piece[1:]] == rows


@pytest.mark.parametrize(
    ("query", "heading"),
    [
        ("年假有几天？", "休假"),
        ("猫", "宠物"),
        ("経費の精算はいつ", "経費"),
        ("ﾃﾚﾜｰｸ", "勤務"),
        ("ＣＡＦＥ", "Pause"),
        ("VPN", "勤務"),
    ],
)
def test_chinese_japanese_widths_and_accents(knowledge, query, heading):
    text = (
        "# 休假\n员工每年享有十五天带薪年假。\n# 宠物\n办公室允许养猫。\n# 経費\n交通費は月末までに精算してください。\n"
        "# 勤務\nテレワークではVPNを使います。\n# Pause\nLe café est offert."
    )
    knowledge.add("b", "a.md", text.encode())
    assert sources(knowledge, query)[0] == f"a.md, {heading}"


@pytest.mark.parametrize("query", ['"taxi', "taxi*", "NOT taxi", "body:taxi", "NEAR(taxi", "^taxi -", "taxi\0\ud800"])
def test_a_query_is_text_and_never_the_index_s_syntax(knowledge, query):
    knowledge.add("b", "a.md", HANDBOOK)
    assert sources(knowledge, query) == ["a.md, Travel"]


def test_a_query_with_no_word_in_common_finds_nothing(knowledge):
    knowledge.add("b", "a.md", HANDBOOK)
    assert [sources(knowledge, query) for query in ("", "?!", "What is the weather?")] == [[], [], []]


def test_common_words_still_rank_when_only_rarer_ones_pick_the_candidates(knowledge, monkeypatch):
    monkeypatch.setattr(fulltext, "CANDIDATES", 3)
    texts = ["rare pad", "rare often", *["often pad"] * 4, *["pad pad"] * 8]
    knowledge.add("b", "a.md", "".join(f"# h{at}\n{text}\n" for at, text in enumerate(texts)).encode())
    assert sources(knowledge, "often rare", limit=2) == ["a.md, h1", "a.md, h0"]
    assert len(sources(knowledge, "often rare", limit=5)) == 5


def test_a_document_is_replaced_whole_and_a_bad_one_changes_nothing(knowledge):
    knowledge.add("b", "a.pdf", pdf("Old rule"))
    knowledge.add("other", "a.pdf", pdf("Old rule"))
    assert knowledge.add("b", "a.pdf", pdf("New rule"), if_taken="replace").replaced
    for base in ("b", "new"):
        with pytest.raises(BadInput, match="has no text"):
            knowledge.add(base, "a.pdf", pdf(""))
    assert [base.name for base in knowledge.listing().bases] == ["b", "other"]
    assert (sources(knowledge, "old"), len(sources(knowledge, "rule"))) == ([], 1)

    knowledge.remove_document("b", "a.pdf")
    assert (sources(knowledge, "rule"), knowledge.problem("b")) == ([], "The knowledge base b has no documents.")
    knowledge.remove("other")
    with pytest.raises(NotFound, match="no knowledge base named other"):
        knowledge.search("other", "rule")
    knowledge.add("other", "b.txt", b"Fresh")
    assert sources(knowledge, "old rule", "other") == []


def test_the_sample_is_the_manual(knowledge):
    knowledge.add_sample()
    assert any("address guard" in one for one in sources(knowledge, "reach a private host", "sayflow-manual"))


def test_fusion_favours_what_both_rankings_hold():
    assert fuse_rankings([1, 2, 3], [4, 3]) == [3, 1, 4, 2]


def test_an_endpoint_s_embeddings_find_what_shares_no_word_and_its_outage_is_told():
    def embed(request):
        open_transactions.append(app.db._engine.pool.checkedout())
        topics = [("vacation", "holiday"), ("train", "rail"), ("dogs", "puppy")]
        vectors = [[float(any(w in text.lower() for w in t)) for t in topics] for text in request.json["input"]]
        return {"json": {"data": [{"index": at, "embedding": vector} for at, vector in enumerate(vectors)]}}

    with ModelServer() as server, App(Settings(embeddings="endpoint:embedder")) as app:
        server.routes["POST /v1/embeddings"] = embed
        app.models.save("local", server.form(key="a-key-for-tests"))
        knowledge, told, open_transactions = app.knowledge, [], []
        assert knowledge.add("b", "a.md", HANDBOOK, told.append).document.embedder == "embedder"
        assert (server.bodies[0]["model"], told[0].total, knowledge.listing().indexing) == ("embedder", 3, [])
        assert server.requests[0].headers["Authorization"] == "Bearer a-key-for-tests"
        assert sources(knowledge, "holiday") == ["a.md, Leave"]
        knowledge.add("b", "b.md", b"A puppy may visit.")
        assert sources(knowledge, "dogs") == ["a.md, Pets", "b.md"]
        assert knowledge.search("b", "holiday", offline=True).passages == []
        assert set(open_transactions) == {0}

        server.routes["POST /v1/embeddings"] = {"status": 500, "json": {"error": {"message": "Out of memory"}}}
        found = knowledge.search("b", "taxi")
        assert (len(found.passages), found.by_meaning, "words alone" in found.note) == (1, False, True)
        search = step("knowledge_search", "search", base="b", query="{{ inputs.words }}")
        searching = flow(search, output(found="{{ search.sources }}"), inputs=["words"])
        assert "words alone" in ran(app, searching, words="taxi").notes[0].text
        assert "Out of memory" in ran(app, searching, words="holiday").fault.message
        added = knowledge.add("b", "c.md", b"Lunch is free.")
        assert (added.document.embedder, "words alone" in added.note) == (None, True)
        assert sources(knowledge, "lunch") == ["c.md"]

        knowledge.add("b", "d.md", b"Rail tickets are paid back.")
        server.routes["POST /v1/embeddings"] = embed
        assert "d.md" in sources(knowledge, "train")
        assert {document.embedder for document in knowledge.listing().bases[0].documents} == {"embedder"}
        assert sources(knowledge, "xyzzy " * 2_000 + "holiday") == ["a.md, Leave"]
        assert set(open_transactions) == {0}


def test_the_end_of_a_long_query_counts(app):
    app.knowledge.add("b", "a.md", HANDBOOK)
    assert sources(app.knowledge, " ".join(f"word{n}" for n in range(1_000)) + " dogs") == ["a.md, Pets"]
    with pytest.raises(BadInput, match="at most 500,000 characters"):
        app.knowledge.search("b", "dogs " * 100_001)


@pytest.mark.embeddings
def test_the_local_model_finds_by_meaning():
    with App(Settings(embeddings="local")) as app:
        assert app.knowledge.add("b", "a.md", HANDBOOK).note is None
        assert sources(app.knowledge, "May I bring my puppy?")[0] == "a.md, Pets"
        assert sources(app.knowledge, "How much holiday time?")[0] == "a.md, Leave"
        assert sources(app.knowledge, "quantum chromodynamics") == []


def test_a_document_takes_the_place_of_another_only_when_asked_to(knowledge):
    def add(text, if_taken="refuse"):
        added = knowledge.add("b", "README.md", text, if_taken=if_taken)
        return added.document.name, added.replaced, added.unchanged

    add(b"Apples")
    with pytest.raises(BadInput, match="different document named README"):
        add(b"Pears")
    assert add(b"Apples") == ("README.md", False, True)
    assert add(b"Pears", "keep_both") == ("README (2).md", False, False)
    assert add(b"Pears", "keep_both") == ("README (2).md", False, True)
    assert add(b"Plums", "keep_both") == ("README (3).md", False, False)
    assert sorted(sources(knowledge, "apples pears plums")) == ["README (2).md", "README (3).md", "README.md"]
