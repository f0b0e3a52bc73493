"""Encoders turn photographs into the inputs of a learner."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from deepreap.encoders.preparation import picture_store
from deepreap.io.errors import UnreadableImage
from deepreap.io.photograph import Photograph
from deepreap.progress import progress
from deepreap.settings.images import Preparation

_BLOCK = 128


class Encoder:
    """Gives the prepared picture itself, for a learner that trains its own backbone."""

    def __init__(self, preparation: Preparation, cache_dir: str | Path, threads: int = 1) -> None:
        self.preparation, self.cache_dir, self.threads = preparation, cache_dir, threads
        self.pictures = picture_store(cache_dir, preparation)

    def picture(self, photograph: Photograph) -> np.ndarray:
        """From the cache if it is there. It is not put there: scoring keeps no patient's picture."""
        cached = self.pictures.get(photograph.digest)
        return self.pictures.make(photograph.pixels()) if cached is None else cached

    def encode(self, photograph: Photograph) -> np.ndarray:
        return self.picture(photograph)

    def training_inputs(self, photographs: Sequence[Photograph]) -> np.ndarray:
        """A row for each photograph. Pictures would not fit in memory, so these are their paths."""

        def cached_path(photograph: Photograph) -> str:
            self.pictures.of(photograph)
            return str(self.pictures.path(photograph.digest).absolute())

        return np.array(list(self._each(cached_path, photographs, "Reading images")))

    def describe(self) -> dict[str, Any]:
        """What a saved model must record, so that new photographs are encoded in the same way."""
        return {"preparation": self.preparation.model_dump()}

    def blocks(
        self, photographs: Sequence[Photograph]
    ) -> Iterator[list[np.ndarray | UnreadableImage]]:
        """Each photograph's inputs, or why it has none, a few at a time so that memory stays small."""

        def attempt(photograph: Photograph) -> np.ndarray | UnreadableImage:
            try:
                return self.encode(photograph)
            except UnreadableImage as problem:
                return problem

        waiting = self._each(attempt, photographs, "Scoring")
        while block := list(islice(waiting, _BLOCK)):
            yield block

    def _each(
        self, work: Callable[[Photograph], Any], photographs: Sequence[Photograph], title: str
    ) -> Iterator[Any]:
        """Each thread does all the work on its own photograph, so decoding overlaps with the rest."""

        def results() -> Iterator[Any]:
            with threadpool_limits(1), ThreadPoolExecutor(self.threads) as pool:
                for start in range(0, len(photographs), _BLOCK):
                    yield from pool.map(work, photographs[start : start + _BLOCK])

        return iter(progress(results(), title, len(photographs)))
