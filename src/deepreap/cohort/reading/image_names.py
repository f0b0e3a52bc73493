"""Match the names in a label sheet to image files."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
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
        self._in_order = files
        self._name_counts = Counter(file.rpartition("/")[2] for file in files)
        self._indexes: dict[Callable[[str], str], dict[str, list[str]]] = {}

    def _index(self, reading: Callable[[str], str]) -> dict[str, list[str]]:
        """Made when first needed, since most sheets never need the looser readings."""
        if reading not in self._indexes:
            index = self._indexes[reading] = defaultdict(list)
            for file in self._in_order:
                for tail in _tails(file):
                    index[reading(tail)].append(file)
        return self._indexes[reading]

    def matches(self, name: str) -> list[str]:
        """The files that a name could mean. Folders in it that exist elsewhere only are ignored."""
        return self._matches(name) or self._matches(_as_uploaded(name))

    def _matches(self, name: str) -> list[str]:
        if name in self._files:
            return [name]
        for tail in _tails(name):
            for reading in _READINGS:
                if found := self._index(reading).get(reading(tail)):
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
        name = file.rpartition("/")[2]
        return name if self._name_counts[name] == 1 else file
