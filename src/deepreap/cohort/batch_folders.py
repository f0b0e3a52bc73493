"""Where the graders' work lies. The Snakefile reads this: standard library only."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

from deepreap.cache import file_digest, make_private
from deepreap.errors import UserError
from deepreap.io.listing import SHEET_ENDINGS, files_under, mark_as_output

SHEET = "labels.xlsx"


def default_folder(outdir: str | Path) -> Path:
    """Beside `outdir`, so that deleting the results deletes nobody's work. Each `outdir` has its own."""
    out = Path(os.path.normpath(outdir))
    has_no_room_beside = out.parent.exists() and not os.access(out.parent, os.W_OK)
    if out.name in ("", "..") or out.resolve() == Path.cwd().resolve() or has_no_room_beside:
        return out / "labelling"
    return out.with_name("labelling" if out.name == "results" else f"labelling-{out.name}")


def labelling_folder(outdir: str | Path, may_move: bool) -> Path:
    """The default folder. One that lies inside `outdir` is moved there, and leaves a link behind."""
    inside, beside = Path(outdir, "labelling"), default_folder(outdir)
    if not inside.is_dir() or inside.resolve() == beside.resolve():
        return beside
    if inside.is_symlink() or not may_move:
        return inside
    if beside.exists():
        raise UserError(
            f"There are two folders of gradings, {inside} and {beside}. Name the one to use in "
            "`labelling.folder`."
        )
    shutil.move(inside, beside)
    # A grader may still have a sheet open under the old path.
    inside.symlink_to(os.path.relpath(beside.resolve(), inside.parent.resolve()))
    return beside


def make_labelling_folder(folder: Path) -> None:
    """A new folder is for its owner alone. One that is in use keeps the permissions that it was given."""
    make_private(folder)
    mark_as_output(folder)


def record_of(batch: Path) -> Path:
    """What the batch is for is kept beside its folder, out of the grader's sight."""
    return batch.with_suffix(".json")


def read_record(batch: Path) -> dict[str, Any]:
    """Empty for a batch that was put together by hand."""
    try:
        return json.loads(record_of(batch).read_text()) if record_of(batch).exists() else {}
    except ValueError:
        raise UserError(
            f"{record_of(batch)} is damaged. Restore it from a backup, or delete it."
        ) from None


def batch_folders(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("batch_*") if path.is_dir())


def batch_of(sheet: str | Path) -> Path:
    return next(parent for parent in Path(sheet).parents if parent.name.startswith("batch_"))


def returned_sheets(batch: Path) -> list[Path]:
    """Every sheet in a batch but the blank one, under whatever name it came back."""
    sheets = [batch / name for name in files_under(batch, SHEET_ENDINGS)]
    return [path for path in sheets if file_digest(path) != read_record(batch).get("blank_sheet")]


def blank_batches(folder: Path) -> dict[Path, dict[str, Any]]:
    """The record of each batch that still waits for its grader."""
    records = {batch: read_record(batch) for batch in batch_folders(folder)}
    return {batch: own for batch, own in records.items() if own and not returned_sheets(batch)}


def with_a_grader(folder: Path) -> set[str]:
    """The checksums of the photographs in blank batches."""
    return {digest for record in blank_batches(folder).values() for digest in record["digests"]}


def filled_sheets(folder: Path) -> list[str]:
    for path in folder.glob("labels*"):
        if path.suffix.lower() in SHEET_ENDINGS:
            raise UserError(
                f"{path} lies outside every batch. Move it into the folder of its batch."
            )
    return [str(path) for batch in batch_folders(folder) for path in returned_sheets(batch)]
