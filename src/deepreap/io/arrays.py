"""Arrays on disk: the cache's stores of one array for each image, and archives of several."""

import zipfile
from collections.abc import Callable
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from deepreap.cache import atomic, fingerprint

# What NumPy raises for a file that is missing, cut off or overwritten.
DAMAGE = (OSError, ValueError, EOFError, SyntaxError, TokenError, zipfile.BadZipFile)


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    with open(path, "rb") as file:
        return dict(np.lib.npyio.NpzFile(file))


class ArrayStore:
    """One array for each image, found by the sha256 of the image's bytes.

    `recipe` holds all else that the arrays depend on: settings, revisions and code.
    """

    def __init__(self, cache_dir: str | Path, kind: str, *recipe: Any) -> None:
        self.key = fingerprint(*recipe)
        self.folder = Path(cache_dir) / kind / self.key

    def path(self, digest: str) -> Path:
        return self.folder / digest[:2] / f"{digest}.npy"

    def __contains__(self, digest: str) -> bool:
        return self.path(digest).exists()

    def get(self, digest: str) -> np.ndarray | None:
        """None if the entry is missing or damaged."""
        try:
            with open(self.path(digest), "rb") as file:
                return np.lib.format.read_array(file)
        except DAMAGE:
            return None

    def put(self, digest: str, array: np.ndarray) -> np.ndarray:
        with atomic(self.path(digest)) as scratch:
            np.save(scratch, array)
        return array

    def get_or_make(self, digest: str, make: Callable[[], np.ndarray]) -> np.ndarray:
        found = self.get(digest)
        return self.put(digest, make()) if found is None else found
