"""Costly work, kept outside the output folder and written whole or not at all."""

import hashlib
import json
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from deepreap.errors import UserError


def file_digest(path: str | Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(*parts: Any) -> str:
    """A short key for settings and code. A module or a Path stands for its content."""
    files = [Path(str(p.__file__)) if isinstance(p, ModuleType) else p for p in parts]
    known = [file_digest(p) if isinstance(p, Path) else p for p in files]
    return hashlib.sha256(json.dumps(known, sort_keys=True).encode()).hexdigest()[:16]


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path, for a file or a folder, that becomes `path` once the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".partial-{uuid.uuid4().hex}{path.suffix}")
    try:
        yield scratch
        # Another job may have finished the same folder first.
        if not path.is_dir():
            scratch.replace(path)
    finally:
        if scratch.is_dir():
            shutil.rmtree(scratch)
        scratch.unlink(missing_ok=True)


class ArrayStore:
    """One array per image, found by the sha256 of the image's bytes.

    `recipe` holds all else that the arrays depend on: settings, revisions and modules.
    """

    def __init__(self, cache_dir: str | Path, kind: str, *recipe: Any) -> None:
        self.folder = Path(cache_dir) / kind / fingerprint(*recipe)

    def path(self, digest: str) -> Path:
        return self.folder / digest[:2] / f"{digest}.npy"

    def __contains__(self, digest: str) -> bool:
        return self.path(digest).exists()

    def __getitem__(self, digest: str) -> np.ndarray:
        if digest not in self:
            raise UserError(
                f"The cache {self.folder} has lost work that the results rest on. Run again with "
                "`--forcerun fetch_images`."
            )
        return np.load(self.path(digest))

    def __setitem__(self, digest: str, array: np.ndarray) -> None:
        with atomic(self.path(digest)) as scratch:
            np.save(scratch, array)
