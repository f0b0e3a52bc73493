"""The photographs that lie before each grader: the one on the screen, and the one after it.

Each grader's are in a small file, so that servers on one labelling folder deal different
photographs, and a restart brings back the same ones. They are no gradings: losing them costs nothing.
"""

import json
import time
from contextlib import suppress
from pathlib import Path

from deepreap.cache import atomic, fingerprint

# After this long, a grader is taken to have left, and others may have their photographs.
_KEPT_SECONDS = 15 * 60


def _read(path: Path) -> list[str]:
    with suppress(OSError, ValueError):
        if time.time() - path.stat().st_mtime < _KEPT_SECONDS:
            return list(map(str, json.loads(path.read_text())))
    return []


class Hands:
    """Photographs are known by their checksums."""

    def __init__(self, labelling_folder: Path) -> None:
        self._folder = labelling_folder / ".hands"
        self._own: dict[str, list[str]] = {}

    def _path(self, grader: str) -> Path:
        return self._folder / fingerprint(grader)

    def of(self, grader: str) -> list[str]:
        return self._own[grader] if grader in self._own else _read(self._path(grader))

    def of_all(self, but: str | None = None) -> set[str]:
        own = None if but is None else self._path(but)
        paths = [path for path in self._folder.glob("[!.]*") if path != own]
        return {digest for path in paths for digest in _read(path)}

    def keep(self, grader: str, digests: list[str]) -> None:
        self._own[grader] = digests
        with suppress(OSError), atomic(self._path(grader)) as scratch:
            scratch.write_text(json.dumps(digests))
