"""Where exported batches lie. The Snakefile reads this: standard library only."""

import hashlib
import json
from pathlib import Path

SHEET = "labels.xlsx"


def record_of(batch: Path) -> Path:
    """What the batch is for is kept beside its folder, out of the grader's sight."""
    return batch.with_suffix(".json")


def batch_folders(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("batch_*") if path.is_dir())


def is_filled_in(batch: Path) -> bool:
    if not (batch / SHEET).exists():
        return False
    blank = (
        json.loads(record_of(batch).read_text())["blank_sheet"]
        if record_of(batch).exists()
        else None
    )
    return hashlib.sha256((batch / SHEET).read_bytes()).hexdigest() != blank


def filled_sheets(folder: Path) -> list[str]:
    return [str(batch / SHEET) for batch in batch_folders(folder) if is_filled_in(batch)]
