"""Unpack a zip into the cache, within limits and never outside its own folder."""

import shutil
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from deepreap.cache import atomic, file_digest, fingerprint, make_private
from deepreap.errors import UserError
from deepreap.io.limits import MAX_ARCHIVE_BYTES, MAX_ARCHIVE_RATIO, MAX_IMAGES
from deepreap.io.listing import Listing, list_pictures
from deepreap.progress import progress
from deepreap.source_code import behaviour

_NAME_IS_UTF8 = 0x800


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
    make_private(cache_dir)
    folder = cache_dir / "unpacked" / fingerprint(file_digest(path), behaviour("io/archives"))
    if folder.is_dir():
        return folder
    try:
        with zipfile.ZipFile(path) as archive, atomic(folder) as scratch:
            for member in archive.infolist():
                # macOS and Linux write UTF-8 without saying so, and zipfile then assumes DOS's letters.
                if not member.flag_bits & _NAME_IS_UTF8:
                    with suppress(UnicodeError):
                        member.filename = member.filename.encode("cp437").decode("utf-8")
            _check(archive, path, cache_dir)
            scratch.mkdir()
            for member in progress(archive.infolist(), "Unpacking"):
                archive.extract(member, scratch)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise UserError(f"{path.name} is not a whole, readable zip file ({error}).") from None
    return folder


def image_files(source: Path, cache_dir: Path) -> Listing:
    """The pictures that a folder, a zip or one file stands for."""
    if not source.exists():
        raise UserError(f"There is no {source}.")
    if source.is_file() and source.suffix.lower() != ".zip":
        return Listing(source.parent, [source.name], {})
    listing = list_pictures(source if source.is_dir() else unpack(source, cache_dir))
    if not listing.files:
        others = [f"\n  {name} {reason}" for name, reason in listing.passed_over.items()]
        raise UserError(
            f"{source} holds no JPEG, PNG, TIFF, BMP or DICOM file." + "".join(others[:5])
        )
    return listing
