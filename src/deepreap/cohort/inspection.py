"""Open every photograph once: find those that can't be read, and fill the cache from the rest."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pandas as pd

from deepreap.cohort.cohort import Cohort
from deepreap.cohort.keypoints import find_keypoints
from deepreap.io.arrays import ArrayStore
from deepreap.io.errors import NotAPhotograph, UnreadableImage
from deepreap.io.photograph import Photograph
from deepreap.progress import progress
from deepreap.source_code import behaviour

_PIXEL_CODE = ("io/decoding", "io/deep_pixels", "io/dicom", "io/framing")


class PixelStore(ArrayStore):
    """Arrays that `make` derives from a photograph's pixels. A damaged entry is made again."""

    def __init__(
        self,
        cache_dir: str | Path,
        kind: str,
        make: Callable[[np.ndarray], np.ndarray],
        *recipe: Any,
    ) -> None:
        super().__init__(cache_dir, kind, behaviour(*_PIXEL_CODE), *recipe)
        self.make = make

    def of(self, photograph: Photograph) -> np.ndarray:
        return self.get_or_make(photograph.digest, lambda: self.make(photograph.pixels()))


def keypoint_store(cache_dir: str | Path) -> PixelStore:
    """Its recipe has no setting in it, so groups are the same for every learner."""
    return PixelStore(cache_dir, "keypoints", find_keypoints, behaviour("cohort/keypoints"))


def photographs_in(table: pd.DataFrame | Cohort) -> list[Photograph]:
    """Of a cohort, or of a table that has a `source` for each row and may have a `digest`."""
    table = table.photographs if isinstance(table, Cohort) else table
    digests = table.digest if "digest" in table else [None] * len(table)
    return list(map(Photograph, table.index, table.source, digests, strict=True))


def inspect_files(files: pd.DataFrame, stores: Sequence[PixelStore], threads: int) -> pd.DataFrame:
    """For each `file` and its `source`, add its `digest`, or the `problem` that makes it unreadable."""

    def inspect(photograph: Photograph) -> tuple[str | None, str | None, bool]:
        try:
            if lacking := [store for store in stores if store.get(photograph.digest) is None]:
                pixels = photograph.pixels()
                for store in lacking:
                    store.put(photograph.digest, store.make(pixels))
        except UnreadableImage as problem:
            return None, str(problem), isinstance(problem, NotAPhotograph)
        except cv2.error:
            return None, "can't be cropped and resized", False
        return photograph.digest, None, False

    files = files[["file", "source"]].reset_index(drop=True)
    with ThreadPoolExecutor(threads) as pool:
        found = list(
            progress(pool.map(inspect, photographs_in(files)), "Reading images", len(files))
        )
    return files.join(pd.DataFrame(found, columns=["digest", "problem", "is_something_else"]))
