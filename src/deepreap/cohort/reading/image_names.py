"""Match the names in a label sheet to image files."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from urllib.parse import unquote

from deepreap.io.listing import IMAGE_ENDINGS


def _without_ending(name: str) -> str:
    return name.rpartition(".")[0] if name.endswith(IMAGE_ENDINGS) else name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).replace("\\", "/").casefold()


def _as_number(name: str) -> str:
    """A spreadsheet turns the id 007 into 7, and pandas may write it as 7.0."""
    return re.sub(r"^0*(\d+?)(\.0+)?$", r"\1", name)


# From the strictest reading of a name to the loosest.
_READINGS: tuple[Callable[[str], str], ...] = (
    str,
    _folded,
    lambda name: _without_ending(_folded(name)),
    lambda name: _as_number(_without_ending(_folded(name))).replace(" ", "_"),
)


def _as_uploaded(name: str) -> str:
    """Label Studio gives a file as an address, and puts eight hex digits before an uploaded one."""
    path = unquote(name.rpartition("?d=")[2].partition("?")[0])
    return re.sub(r"(^|/)[0-9a-f]{8}-(?=[^/]+$)", r"\1", path) if "/" in name else name


def _tails(path: str) -> list[str]:
    parts = path.replace("\\", "/").split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


class ImageNames:
    def __init__(self, files: Sequence[str]) -> None:
        self._files = set(files)
        self._folders = {part for file in files for part in _folded(file).split("/")[:-1]}
        self._indexes: list[dict[str, list[str]]] = [defaultdict(list) for _ in _READINGS]
        for file in files:
            for tail in _tails(file):
                for reading, index in zip(_READINGS, self._indexes, strict=True):
                    index[reading(tail)].append(file)

    def matches(self, name: str) -> list[str]:
        """The files that a name could mean. Folders in it that exist elsewhere only are ignored."""
        return self._matches(name) or self._matches(_as_uploaded(name))

    def _matches(self, name: str) -> list[str]:
        if name in self._files:
            return [name]
        for tail in _tails(name):
            for reading, index in zip(_READINGS, self._indexes, strict=True):
                if found := index.get(reading(tail)):
                    return [file for file in found if not self._elsewhere(name, tail, file)]
        return []

    def _elsewhere(self, name: str, tail: str, file: str) -> bool:
        """Whether the name's own folder is here without the file: `b/1.jpg` is not `a/1.jpg`."""
        parts = _folded(name).split("/")
        if tail == name or "/" in tail:
            return False
        return parts[-2] in self._folders and parts[-2] not in _folded(file).split("/")

    def short_name(self, file: str) -> str:
        """The file's name, with its folders only if another file shares it."""
        name = PurePosixPath(file).name
        return name if len(self._indexes[0][name]) == 1 else file
