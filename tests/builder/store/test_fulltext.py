import random
from contextlib import closing

import pytest

from builder.resources.knowledge.bases import Knowledge
from builder.store import fulltext
from builder.store.database import Database

WORDS = "run runs running café cafe refund refunded naïve 東京 タワー straße ёлка 42 policy policies the".split()  # noqa: SIM905


@pytest.mark.postgres
@pytest.mark.parametrize("candidates", [4_000, 10])
def test_postgresql_ranks_as_sqlite_does(db, tmp_path, monkeypatch, candidates):
    monkeypatch.setattr(fulltext, "CANDIDATES", candidates)
    chance, words = random.Random(1), [*WORDS, *(f"w{number}" for number in range(150))]

    def some(most):
        return " ".join(chance.choices(words, k=chance.randint(1, most)))

    pages = ["\n".join(f"# {some(3)}\n{some(40)}\n" for _ in range(30)).encode() for _ in range(4)]
    questions = [*WORDS, *(some(5) for _ in range(30))]
    answers = []
    with closing(Database(tmp_path / "sqlite")) as sqlite:
        for knowledge in map(Knowledge, (db, sqlite)):
            knowledge.add("other", "a.md", b"Running refunds in another base.")
            for number, page in enumerate(pages):
                knowledge.add("base", f"{number % 3}.md", page, if_taken="replace")
            answers.append([knowledge.search("base", question, 8).passages for question in questions])
    assert answers[0] == answers[1] and sum(map(len, answers[0])) > 300
