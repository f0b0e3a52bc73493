"""Unpack a zip into the cache, within limits and never outside its own folder."""

import shutil
import zipfile
import zlib
from pathlib import Path, PureWindowsPath

from deepreap.cache import atomic, file_digest
from deepreap.errors import UserError
from deepreap.io.limits import MAX_ARCHIVE_BYTES, MAX_ARCHIVE_RATIO, MAX_IMAGES
from deepreap.io.listing import list_files
from deepreap.progress import progress


def _check(archive: zipfile.ZipFile, path: Path, cache_dir: Path) -> None:
    members = archive.infolist()
    size = sum(member.file_size for member in members)
    limit = min(MAX_ARCHIVE_BYTES, max(10**9, MAX_ARCHIVE_RATIO * path.stat().st_size))
    if size > limit or len(members) > 2 * MAX_IMAGES:
        raise UserError(
            f"{path.name} unpacks to {len(members):,} files and {size:,} bytes. The limits for "
            f"it are {2 * MAX_IMAGES:,} files and {limit:,} bytes."
        )
    if size > shutil.disk_usage(cache_dir).free:
        raise UserError(f"The disk is too full to unpack {path.name}. Free space for `cache_dir`.")
    for member in members:
        # Windows paths know both kinds of slash, and drives.
        name = PureWindowsPath(member.filename)
        if name.anchor or ".." in name.parts:
            raise UserError(f"{path.name} holds {member.filename!r}, a path outside the archive.")


def unpack(path: Path, cache_dir: Path) -> Path:
    cache_dir.mkdir(parents=True, exist_ok=True)
    folder = cache_dir / "unpacked" / file_digest(path)[:16]
    if folder.is_dir():
        return folder
    try:
        with zipfile.ZipFile(path) as archive, atomic(folder) as scratch:
            _check(archive, path, cache_dir)
            scratch.mkdir()
            for member in progress(archive.infolist(), "Unpacking"):
                archive.extract(member, scratch)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise UserError(f"{path.name} is not a whole, readable zip file ({error}).") from None
    return folder


def image_files(source: Path, cache_dir: Path) -> tuple[Path, list[str]]:
    """The folder that a folder, a zip or one picture stands for, and the pictures in it."""
    if not source.exists():
        raise UserError(f"There is no {source}.")
    if source.is_file() and source.suffix.lower() != ".zip":
        return source.parent, [source.name]
    folder = source if source.is_dir() else unpack(source, cache_dir)
    if not (files := list_files(folder)):
        raise UserError(f"{source} holds no JPEG, PNG, TIFF or BMP file.")
    return folder, files
