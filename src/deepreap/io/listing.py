"""What a folder of images holds. The Snakefile reads this: standard library only."""

import hashlib
import os
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from deepreap.errors import UserError
from deepreap.io.limits import MAX_IMAGES

IMAGE_ENDINGS = (
    ".jpg",
    ".jpeg",
    ".jpe",
    ".jfif",
    ".png",
    ".tif",
    ".tiff",
    ".bmp",
    ".dcm",
    ".dicom",
)
WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xls", ".ods")
SHEET_ENDINGS = (".csv", ".tsv", *WORKBOOK_ENDINGS)
# Windows leaves these in folders of pictures.
_SYSTEM_FILES = ("thumbs.db", "desktop.ini")
# Folders that the workflow writes carry this file, so that its pictures are never read as data.
OUTPUT_MARK = ".deepreap"


def files_under(folder: str | Path, endings: tuple[str, ...] = ("",)) -> Iterator[str]:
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
            is_hidden = name.startswith((".", "~$")) or name.lower() in _SYSTEM_FILES
            if name.lower().endswith(endings) and not is_hidden:
                yield (inside / name).as_posix()


def mark_as_output(folder: str | Path) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    (Path(folder) / OUTPUT_MARK).touch()


def is_dicom(path: str | Path) -> bool:
    # Opening anything but a plain file could wait for ever.
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with open(path, "rb") as file:
        return file.read(132)[128:] == b"DICM"


class Listing(NamedTuple):
    """The paths from `folder` to its pictures, and why each other file but the sheets is passed over."""

    folder: Path
    files: list[str]
    passed_over: dict[str, str]


def list_pictures(folder: Path) -> Listing:
    listing = Listing(folder, [], {})
    for name in files_under(folder):
        printable = os.fsencode(name).decode("utf-8", "backslashreplace")
        if name.lower().endswith(SHEET_ENDINGS):
            continue
        if printable != name:
            listing.passed_over[printable] = "has a name that is not UTF-8; rename it"
        elif name.lower().endswith(IMAGE_ENDINGS):
            listing.files.append(name)
        elif Path(name).name != "DICOMDIR" and is_dicom(folder / name):
            listing.files.append(name)
        else:
            listing.passed_over[name] = "is not a JPEG, PNG, TIFF, BMP or DICOM image"
        if len(listing.files) > MAX_IMAGES:
            raise UserError(f"{folder} holds more than the limit of {MAX_IMAGES:,} images.")
    return listing


def stamp(paths: Iterable[Path], *also: object) -> str:
    """Changes when any of the files is rewritten or replaced, even by one with the same date."""
    states = [(path, path.stat()) for path in paths if path.exists()]
    facts = [(str(path), each.st_size, each.st_mtime_ns, each.st_ctime_ns) for path, each in states]
    return hashlib.sha256(repr([facts, also]).encode()).hexdigest()[:16]


def survey_pictures(source: str | Path) -> tuple[str, int]:
    """A stamp of a zip, or of a folder's pictures and its other files' names; and how many pictures."""
    if Path(source).is_dir():
        folder, files, passed_over = list_pictures(Path(source))
        return stamp([folder / file for file in files], passed_over), len(files)
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(source) as archive:
        return stamp([Path(source)]), len(archive.namelist())
    return stamp([Path(source)]), 0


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
