"""Search by meaning: who makes the embeddings, and the nearest of them."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial, reduce
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import Any, TypeAlias

from builder.settings import Settings
from contract.errors import Unavailable

Vectors: TypeAlias = Sequence[Sequence[float]]

LOCAL_MODEL = "Xenova/all-MiniLM-L6-v2"
LEAST_LIKENESS = 0.2  # a cosine; without a floor, any query would find something
FUSION = 60  # the usual constant of reciprocal rank fusion

_loading = Lock()


@dataclass(frozen=True)
class Embedder:
    name: str
    embed: Callable[[list[str]], Vectors]
    remote: bool = False

    def vectors(self, texts: list[str]) -> list[bytes]:
        """Each of length 1, as float32. Raises Unavailable."""
        import numpy

        rows = self.embed(texts)
        if len(rows) != len(texts) or len({len(row) for row in rows}) != 1 or not len(rows[0]):
            raise Unavailable(f"{self.name} did not give one embedding for each text.")
        matrix = numpy.array(rows, dtype="<f4")
        matrix /= numpy.maximum(numpy.linalg.norm(matrix, axis=1, keepdims=True), 1e-12)
        return [row.tobytes() for row in matrix]


def embedder_for(settings: Settings, at_endpoint: Callable[[str, list[str]], Vectors]) -> Embedder | None:
    way, _, model = settings.embeddings.partition(":")
    if way == "endpoint":
        return Embedder(model, partial(at_endpoint, model), remote=True)
    if way == "local" and find_spec("fastembed"):
        return Embedder(LOCAL_MODEL, partial(_locally, settings.data / "embeddings"))
    return None


def _locally(folder: Path, texts: list[str]) -> Vectors:
    try:
        with _loading:
            model = _local_model(folder)
        return list(model.embed(texts))
    except Exception as error:  # the library names no error for a failed download
        raise Unavailable(f"{LOCAL_MODEL} could not be used: {error}") from error


@cache
def _local_model(folder: Path) -> Any:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    if all(known["model"] != LOCAL_MODEL for known in TextEmbedding.list_supported_models()):
        TextEmbedding.add_custom_model(LOCAL_MODEL, PoolingType.MEAN, True, ModelSource(hf=LOCAL_MODEL), dim=384)
    return TextEmbedding(LOCAL_MODEL, cache_dir=str(folder))


class Space:
    """The embeddings of one base, in memory."""

    def __init__(self, vectors: Mapping[int, bytes], size: int) -> None:
        import numpy

        if any(len(vector) != size for vector in vectors.values()):
            raise Unavailable("The model's embeddings have changed in size. Add the documents again.")
        self._ids = list(vectors)
        self._matrix = numpy.frombuffer(b"".join(vectors.values()), dtype="<f4").reshape(len(vectors), -1)

    def nearest(self, vectors: Sequence[bytes], limit: int) -> list[int]:
        """Ranks the passages by their likeness to whichever of the vectors is closest."""
        import numpy

        # Not `@`, whose threads wait on each other when the cores are busy.
        each = (numpy.einsum("ij,j->i", self._matrix, numpy.frombuffer(vector, dtype="<f4")) for vector in vectors)
        likeness = reduce(numpy.maximum, each)
        best = numpy.argpartition(-likeness, min(limit, len(self._ids)) - 1)[:limit]
        ranked = sorted(best, key=lambda at: (-likeness[at], at))
        return [self._ids[at] for at in ranked if likeness[at] >= LEAST_LIKENESS]


def fused(*rankings: Sequence[int]) -> list[int]:
    """Reciprocal rank fusion: scores of words and of meaning cannot be compared, but places can."""
    scores: dict[int, float] = defaultdict(float)
    for ranking in rankings:
        for place, id in enumerate(ranking, 1):
            scores[id] += 1 / (FUSION + place)
    return sorted(scores, key=lambda id: -scores[id])
