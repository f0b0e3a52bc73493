"""What the folders of all saved models share."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from deepreap.errors import UserError
from deepreap.io.arrays import DAMAGE
from deepreap.io.files import read_json, write_json

# The newest version of each kind of model, which is the one that is written.
FORMAT_VERSIONS = {"images": 2, "table": 1}
DESCRIPTION = "model.json"
_FILES = (
    DESCRIPTION,
    "head.npz",
    "patch_head.npz",
    "correction_*.npz",
    "quality.npz",
    "familiarity.npz",
    "training_eyes.npz",
    "network*.npz",
    "network.keras",
)


@contextmanager
def writing(folder: Path, kind: str, description: dict[str, Any]) -> Iterator[Path]:
    """Yield a scratch folder for the arrays. Once all are written, they replace any earlier model."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".partial-", dir=folder) as name:
        scratch = Path(name)
        yield scratch
        if (folder / DESCRIPTION).exists():
            for earlier in (path for pattern in _FILES for path in folder.glob(pattern)):
                earlier.unlink()
        for path in scratch.iterdir():
            shutil.move(path, folder / path.name)
    header = {"format_version": FORMAT_VERSIONS[kind], "kind": kind}
    write_json(header | description, folder / DESCRIPTION)


def read_description(folder: Path) -> dict[str, Any]:
    try:
        description = read_json(folder / DESCRIPTION)
        version, newest = description["format_version"], FORMAT_VERSIONS[description["kind"]]
    except OSError, ValueError, KeyError, TypeError:
        raise UserError(
            f"{folder} is not a saved model, or its {DESCRIPTION} is damaged. Name a folder such as "
            "results/images/model."
        ) from None
    if version not in range(1, newest + 1):
        raise UserError(f"{folder} has format version {version}. Upgrade deepreap to open it.")
    return description


@contextmanager
def opening(folder: Path, kind: str) -> Iterator[dict[str, Any]]:
    """Yield a model's description. A file that the block can't read is reported as damage."""
    description = read_description(folder)
    if description["kind"] != kind:
        raise UserError(f"{folder} is a model of the kind {description['kind']!r}, not {kind!r}.")
    try:
        yield description
    except (*DAMAGE, KeyError, TypeError) as error:
        raise UserError(
            f"The model {folder} is damaged or incomplete ({type(error).__name__}: {error}). Copy "
            "the whole folder again, or train it anew."
        ) from None
