"""Encoders turn photographs into the inputs of a learner."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from deepreap.encoders.preparation import picture_store
from deepreap.encoders.sharpness import sharpness
from deepreap.io.arrays import ArrayStore
from deepreap.io.errors import UnreadableImage
from deepreap.io.photograph import Photograph
from deepreap.progress import progress
from deepreap.settings.images import Preparation
from deepreap.source_code import behaviour

_BLOCK = 128


class Encoder:
    """Gives the prepared picture itself, for a learner that trains its own backbone."""

    def __init__(self, preparation: Preparation, cache_dir: str | Path, threads: int = 1) -> None:
        self.preparation, self.cache_dir, self.threads = preparation, cache_dir, threads
        self.pictures = picture_store(cache_dir, preparation)
        recipe = self.pictures.key, behaviour("encoders/sharpness")
        self._sharpness = ArrayStore(cache_dir, "sharpness", *recipe)

    def picture(self, photograph: Photograph) -> np.ndarray:
        """From the cache if it is there. It is not put there: scoring keeps no patient's picture."""
        cached = self.pictures.get(photograph.digest)
        return self.pictures.make(photograph.pixels()) if cached is None else cached

    def sharpness(self, photograph: Photograph) -> np.ndarray:
        return self._sharpness.get_or_make(
            photograph.digest, lambda: sharpness(self.picture(photograph))
        )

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
                with photograph.decoded_once():
                    self.sharpness(photograph)
                    return self.encode(photograph)
            except UnreadableImage as problem:
                return problem

        waiting = self._each(attempt, photographs, "Scoring")
        while block := list(islice(waiting, _BLOCK)):
            yield block

    def stacked(
        self,
        work: Callable[[Photograph], np.ndarray],
        photographs: Sequence[Photograph],
        title: str,
    ) -> np.ndarray:
        """What `work` gives for each of at least one photograph, without holding it twice."""
        rows = self._each(work, photographs, title)
        first = next(rows)
        table = np.empty((len(photographs), *first.shape), first.dtype)
        table[0] = first
        for number, row in enumerate(rows, 1):
            table[number] = row
        return table

    def _each(
        self, work: Callable[[Photograph], Any], photographs: Sequence[Photograph], title: str
    ) -> Iterator[Any]:
        """Each thread does all the work on its own photograph, so decoding overlaps with the rest."""

        def results() -> Iterator[Any]:
            with threadpool_limits(1), ThreadPoolExecutor(self.threads) as pool:
                for start in range(0, len(photographs), _BLOCK):
                    yield from pool.map(work, photographs[start : start + _BLOCK])

        return iter(progress(results(), title, len(photographs)))
