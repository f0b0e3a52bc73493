"""Costly work, kept outside the output folder and written whole or not at all."""

import hashlib
import json
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any


def file_digest(path: str | Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(*parts: Any) -> str:
    """A short key for plain values. For code, pass `source_code.behaviour`."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def make_private(folder: Path) -> None:
    """Make the folder, and any that are missing above it, for their owner alone.

    One that exists stays as it is, so that a team can share a folder on purpose.
    """
    if not folder.is_dir():
        make_private(folder.parent)
        folder.mkdir(0o700, exist_ok=True)


def keep_to_owner(folder: Path) -> None:
    """Let only its owner into a folder of patient data, whether it is new or not."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    # Some network drives know no owners, and someone else's folder is theirs to open.
    with suppress(PermissionError):
        folder.chmod(0o700)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path, for a file or a folder, that becomes `path` once the block succeeds."""
    make_private(path.parent)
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
