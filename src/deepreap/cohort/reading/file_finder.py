"""Find the photograph that was graded. A grading belongs to a file's bytes, not to its name."""

from functools import cached_property
from pathlib import Path

import pandas as pd

from deepreap.cache import file_digest
from deepreap.cohort.reading.image_names import ImageNames


class FileFinder:
    """Among the files of `describe_files`. It reads each at most once, and as few as it can."""

    def __init__(self, files: pd.DataFrame) -> None:
        self._paths = {file: Path(source) for file, source in files.source.items()}
        self._digests: dict[str, str | None] = {}

    def _digest_of(self, file: str) -> str | None:
        if file not in self._digests:
            path = self._paths[file]
            self._digests[file] = file_digest(path) if path.is_file() else None
        return self._digests[file]

    @cached_property
    def _names(self) -> ImageNames:
        return ImageNames(list(self._paths))

    @cached_property
    def _by_digest(self) -> dict[str | None, str]:
        return {self._digest_of(file): file for file in self._paths}

    @cached_property
    def _by_size(self) -> dict[int, list[str]]:
        sizes: dict[int, list[str]] = {}
        for file, path in self._paths.items():
            if path.is_file():
                sizes.setdefault(path.stat().st_size, []).append(file)
        return sizes

    def find(self, digest: str, name: str) -> str | None:
        """The file with these bytes. All files are read only if the named one has other bytes."""
        named = [file for file in self._names.matches(name) if self._digest_of(file) == digest]
        return named[0] if named else self._by_digest.get(digest)

    def copies_of(self, file: str) -> list[str]:
        """All files with the same bytes, itself among them."""
        alike = self._by_size[self._paths[file].stat().st_size]
        return [other for other in alike if self._digest_of(other) == self._digest_of(file)]
