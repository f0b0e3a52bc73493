"""The description that every saved model's folder holds."""

from pathlib import Path
from typing import Any

from deepreap.errors import UserError
from deepreap.io.files import read_json, write_json

FORMAT_VERSION = 1


def write_description(folder: Path, kind: str, description: dict[str, Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_json(
        {"format_version": FORMAT_VERSION, "kind": kind} | description, folder / "model.json"
    )


def read_description(folder: Path) -> dict[str, Any]:
    try:
        description = read_json(folder / "model.json")
        version = description["format_version"]
    except (OSError, ValueError, KeyError):
        raise UserError(
            f"{folder} is not a saved model. Name a folder such as results/images/model."
        ) from None
    if version != FORMAT_VERSION:
        raise UserError(f"{folder} has format version {version}. Upgrade deepreap to open it.")
    return description
