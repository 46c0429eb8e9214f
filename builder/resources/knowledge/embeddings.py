"""Computes embeddings and finds the nearest ones."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial, reduce
from pathlib import Path
from threading import Lock
from typing import Any, TypeAlias

from builder.extras import EMBEDDINGS
from builder.settings import Settings
from contract.errors import Unavailable

Vectors: TypeAlias = Sequence[Sequence[float]]

LOCAL_MODEL = "Xenova/all-MiniLM-L6-v2"
MIN_SIMILARITY = 0.2  # Without a minimum cosine, every query would find something.
FUSION_CONSTANT = 60  # This is the usual constant for reciprocal rank fusion.

_loading = Lock()


@dataclass(frozen=True)
class Embedder:
    name: str
    embed: Callable[[list[str]], Vectors]
    remote: bool = False

    def vectors(self, texts: list[str]) -> list[bytes]:
        """Returns unit vectors as float32 bytes. Raises Unavailable."""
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
    if way == "local" and EMBEDDINGS.is_installed():
        return Embedder(LOCAL_MODEL, partial(_embed_locally, settings.data / "embeddings"))
    return None


def _embed_locally(folder: Path, texts: list[str]) -> Vectors:
    try:
        with _loading:
            model = _local_model(folder)
        return list(model.embed(texts))
    except Exception as error:  # fastembed has no specific error for a failed download.
        raise Unavailable(f"{LOCAL_MODEL} could not be used: {error}") from error


@cache
def _local_model(folder: Path) -> Any:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    if all(known["model"] != LOCAL_MODEL for known in TextEmbedding.list_supported_models()):
        TextEmbedding.add_custom_model(LOCAL_MODEL, PoolingType.MEAN, True, ModelSource(hf=LOCAL_MODEL), dim=384)
    return TextEmbedding(LOCAL_MODEL, cache_dir=str(folder))


class VectorIndex:
    """Holds the embeddings of one base in memory."""

    def __init__(self, vectors: Mapping[int, bytes], size: int) -> None:
        import numpy

        if any(len(vector) != size for vector in vectors.values()):
            raise Unavailable("The model's embeddings have changed in size. Add the documents again.")
        self._ids = list(vectors)
        self._matrix = numpy.frombuffer(b"".join(vectors.values()), dtype="<f4").reshape(len(vectors), -1)

    def nearest(self, vectors: Sequence[bytes], limit: int) -> list[int]:
        """Ranks the passages by their similarity to whichever of the vectors is closest."""
        import numpy

        # `einsum` avoids the threads of `@`, which wait on each other when the cores are busy.
        each = (numpy.einsum("ij,j->i", self._matrix, numpy.frombuffer(vector, dtype="<f4")) for vector in vectors)
        similarity = reduce(numpy.maximum, each)
        best = numpy.argpartition(-similarity, min(limit, len(self._ids)) - 1)[:limit]
        ranked = sorted(best, key=lambda at: (-similarity[at], at))
        return [self._ids[at] for at in ranked if similarity[at] >= MIN_SIMILARITY]


def fuse_rankings(*rankings: Sequence[int]) -> list[int]:
    """Merges rankings by reciprocal rank fusion, since word scores and cosines cannot be compared."""
    scores: dict[int, float] = defaultdict(float)
    for ranking in rankings:
        for place, id in enumerate(ranking, 1):
            scores[id] += 1 / (FUSION_CONSTANT + place)
    return sorted(scores, key=lambda id: -scores[id])
