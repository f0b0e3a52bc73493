"""The largest inputs that are accepted. Each is well above real use; docs/own-data.md lists them."""

from pathlib import Path

from deepreap.errors import UserError

MAX_PIXELS = 120_000_000
MAX_IMAGES = 500_000
MAX_ARCHIVE_BYTES = 500 * 10**9
# Uncompressed pictures with wide black margins reach about 50.
MAX_ARCHIVE_RATIO = 200
MAX_SHEET_BYTES = 200 * 10**6
MAX_SHEET_ROWS = 500_000
MAX_SHEET_COLUMNS = 2_000
MAX_SHEET_CELLS = 100_000_000
MAX_LABELS = 500


def require_at_most(path: Path, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise UserError(f"{path.name} has more than the limit of {limit:,} {unit}.")
