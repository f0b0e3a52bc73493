"""What a folder of images holds. The Snakefile reads this: standard library only."""

import hashlib
import os
import zipfile
from collections.abc import Iterator
from pathlib import Path

from deepreap.errors import UserError
from deepreap.io.limits import MAX_IMAGES

IMAGE_ENDINGS = (".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".bmp")
SHEET_ENDINGS = (".csv", ".tsv", ".xlsx")
# Folders that the workflow writes carry this file, so that its pictures are never read as data.
OUTPUT_MARK = ".deepreap"


def files_under(folder: str | Path, endings: tuple[str, ...]) -> Iterator[str]:
    """Paths from `folder`, leaving out hidden files and those that editors and archivers add."""
    seen: set[str] = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        real = os.path.realpath(parent)
        if real in seen or (seen and OUTPUT_MARK in names):
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        inside = Path(parent).relative_to(folder)
        for name in sorted(names):
            if name.lower().endswith(endings) and not name.startswith((".", "~$")):
                yield (inside / name).as_posix()


def mark_as_output(folder: str | Path) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    (Path(folder) / OUTPUT_MARK).touch()


def list_files(folder: str | Path, endings: tuple[str, ...] = IMAGE_ENDINGS) -> list[str]:
    found: list[str] = []
    for name in files_under(folder, endings):
        found.append(name)
        if len(found) > MAX_IMAGES:
            raise UserError(f"{folder} holds more than the limit of {MAX_IMAGES:,} images.")
    return found


def stamp(source: str | Path, endings: tuple[str, ...] = IMAGE_ENDINGS) -> str:
    """Changes when the file, or any such file in the folder, is added, removed or rewritten."""
    source = Path(source)
    paths = [source / name for name in list_files(source, endings)] if source.is_dir() else [source]
    facts = [(str(p), p.stat().st_size, p.stat().st_mtime_ns) for p in paths if p.exists()]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def has_vietai_sheet(source: str | Path) -> bool:
    """Whether a folder or zip holds a `train.csv` with the competition's columns."""
    if zipfile.is_zipfile(source):
        with zipfile.ZipFile(source) as archive:
            names = [name for name in archive.namelist() if Path(name).name == "train.csv"]
            tops = [archive.open(name).read(1000) for name in names]
    else:
        paths = [Path(source, name) for name in files_under(source, (".csv",))]
        tops = [path.read_bytes()[:1000] for path in paths if path.name == "train.csv"]
    return any(b"retinal vascular occlusion" in top.lower() for top in tops)
