"""K-means and nearest neighbours among unit vectors, by faiss, on the GPU where there is one."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fewmark_shared.errors import ModelError

Vectors = NDArray[np.float32]


class Index:
    """Exact search by cosine. There must be at least one vector."""

    def __init__(self, vectors: Vectors) -> None:
        self._index = _empty_index(vectors.shape[1])
        self._index.add(vectors)

    def nearest(self, queries: Vectors) -> list[int]:
        """For each query, the row number of the vector that is most like it."""
        _, rows = self._index.search(queries, 1)
        return [int(row) for row in rows[:, 0]]


def central(vectors: Vectors, clusters: int, seed: int) -> list[int]:
    """The row nearest to the centre of each cluster. Clusters may share a row, given once."""
    kmeans = _faiss().Kmeans(
        vectors.shape[1],
        clusters,
        seed=seed,
        spherical=True,
        min_points_per_centroid=1,  # Or it prints a warning for every small group.
    )
    kmeans.index = _empty_index(vectors.shape[1])  # With `gpu=`, it would make new resources.
    kmeans.train(vectors)
    return sorted(set(Index(vectors).nearest(kmeans.centroids)))


def _empty_index(dimensions: int) -> Any:
    faiss = _faiss()
    index = faiss.IndexFlatIP(dimensions)
    return faiss.index_cpu_to_gpu(_gpu_resources(), 0, index) if faiss.get_num_gpus() else index


@cache
def _gpu_resources() -> Any:
    """Each would reserve scratch memory of its own, so all indexes share one."""
    return _faiss().StandardGpuResources()


def _faiss() -> Any:
    try:
        import faiss
    except ImportError as error:
        raise ModelError(
            "this method needs faiss on the worker: pip install 'fewmark[cpu]',"
            " or 'fewmark[gpu]' where there is an NVIDIA GPU"
        ) from error
    return faiss
