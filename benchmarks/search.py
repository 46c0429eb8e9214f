"""How long a search of 50,000 passages takes: `python -m benchmarks.search`.

Words follow Zipf's law, with English's own commonest at the top, and passages of one topic share some rarer words.
A query is a few words drawn from one passage, so common words are as common in queries as in the text.
"""

import random
from itertools import accumulate, product
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import numpy

from builder.resources.knowledge.bases import Knowledge
from builder.resources.knowledge.embeddings import Embedder, Vectors
from builder.store.database import Database

PASSAGES, DOCUMENTS, WORDS, QUERIES = 50_000, 100, 110, 400
VOCABULARY, TOPIC_WORDS, DIMENSIONS = 60_000, 200, 384
COMMONEST = "the of and to a in is that for it as was with be by on not he this are or his from at which but have an"


def vocabulary(chance: random.Random) -> list[str]:
    syllables = [one + other for one in "bdfgklmnprtvz" for other in "aiou"]
    made_up = ["".join(parts) for parts in product(syllables, repeat=3)]
    return [*COMMONEST.split(), *chance.sample(made_up, VOCABULARY)]


def random_vectors(texts: list[str]) -> Vectors:
    """They cost as much to compare as real ones do. A model's own time to embed the query is left out."""
    return list(numpy.random.default_rng(len(texts[0])).random((len(texts), DIMENSIONS)))


def main() -> None:
    chance = random.Random(1)
    words = vocabulary(chance)
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    asked: list[tuple[str, str]] = []
    with TemporaryDirectory() as folder:
        db = Database(Path(folder))
        fusing, began = Knowledge(db, Embedder("random", random_vectors)), perf_counter()
        for number in range(DOCUMENTS):
            topic, sections = chance.sample(words[500:], TOPIC_WORDS), []
            for place in range(PASSAGES // DOCUMENTS):
                text = chance.choices(words, cum_weights=weights, k=WORDS - 10) + chance.choices(topic, k=10)
                sections.append(f"# s{number}x{place}\n{' '.join(text)}\n")
                if place < QUERIES // DOCUMENTS:
                    asked.append((" ".join(chance.sample(text, chance.randint(2, 10))), f"s{number}x{place}"))
            fusing.add("big", f"{number}.md", "".join(sections).encode())
        passages = sum(document.passages for document in fusing.listing().bases[0].documents)
        print(f"{passages:,} passages of {WORDS} words, made and added in {perf_counter() - began:.0f} s")
        for label, knowledge in (("words", Knowledge(db)), ("words and vectors", fusing)):
            knowledge.search("big", "warm up")
            times, working, hits = [], [], 0
            for query, heading in asked:
                began, spent = perf_counter(), process_time()
                found = knowledge.search("big", query)
                times.append((perf_counter() - began) * 1000)
                working.append((process_time() - spent) * 1000)
                hits += any(passage.headings == [heading] for passage in found.passages)
            p95, own = (quantiles(taken, n=20)[-1] for taken in (times, working))
            print(f"{label}: median {median(times):.1f} ms, p95 {p95:.1f} ms ({own:.1f} ms of processor time)")
            print(f"  the query's own passage was in the first five for {hits} of {len(asked)}")
        db.close()


if __name__ == "__main__":
    main()
