"""Decode each photograph once, and keep what the learners and the eye matcher need from it."""

import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from deepreap.cache import ArrayStore, file_digest
from deepreap.cohort import keypoints
from deepreap.io import decoding, framing
from deepreap.progress import progress


def frame(pixels: np.ndarray, crop: bool = True) -> framing.Box:
    """The part of a picture that is used: its retina, or all of it if it shows none."""
    return (crop and framing.find_retina(pixels)) or framing.whole(pixels)


def prepare(pixels: np.ndarray, preparation: Mapping[str, Any]) -> np.ndarray:
    return framing.to_square(pixels, frame(pixels, preparation["crop"]), preparation["size"])


def picture_store(cache_dir: str | Path, preparation: Mapping[str, Any]) -> ArrayStore:
    return ArrayStore(cache_dir, "pictures", preparation, decoding, framing, sys.modules[__name__])


def keypoint_store(cache_dir: str | Path) -> ArrayStore:
    """Its recipe has no setting in it, so groups are the same for every learner."""
    return ArrayStore(cache_dir, "keypoints", decoding, framing, keypoints, sys.modules[__name__])


def prepare_files(
    folder: Path,
    files: Sequence[str],
    preparation: Mapping[str, Any],
    cache_dir: Path,
    threads: int,
) -> pd.DataFrame:
    """Fill the cache. Return each file's digest, or the problem that makes it unreadable."""
    pictures, landmarks = picture_store(cache_dir, preparation), keypoint_store(cache_dir)

    def prepare_one(file: str) -> tuple[str, str | None, str | None]:
        try:
            digest = file_digest(folder / file)
        except OSError as error:
            return file, None, f"can't be opened ({error.strerror})"
        if digest not in pictures or digest not in landmarks:
            try:
                pixels = decoding.decode(folder / file)
            except decoding.UnreadableImage as problem:
                return file, None, str(problem)
            pictures[digest] = prepare(pixels, preparation)
            landmarks[digest] = keypoints.find_keypoints(pixels, frame(pixels))
        return file, digest, None

    with ThreadPoolExecutor(threads) as pool:
        done = list(progress(pool.map(prepare_one, files), "Reading images", len(files)))
    return pd.DataFrame(done, columns=["file", "digest", "problem"])
