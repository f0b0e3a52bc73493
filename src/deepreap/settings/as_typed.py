"""Recover the text of settings that Snakemake and YAML have taken for numbers."""

from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import Any

import yaml

from deepreap.settings import PLACES, Settings

_TEXT = {*PLACES, *(key for key in Settings.model_fields if "_column" in key)}


def _gives(text: str, value: object) -> bool:
    for parse in (float, yaml.safe_load):
        try:
            if parse(text) == value:
                return True
        except ValueError, yaml.YAMLError:
            continue
    return False


def as_typed(
    config: Mapping[str, Any], files: Iterable[str | Path], arguments: Iterable[str]
) -> dict[str, Any]:
    """`images=2024_01` arrives as 202401, and names another folder. This puts the text back.

    `files` are the config files, and `arguments` the command line.
    """
    typed: dict[str, Any] = {}
    for file in files:
        typed |= yaml.load(Path(file).read_text("utf-8"), yaml.BaseLoader) or {}
    typed |= {key: text for key, _, text in (each.partition("=") for each in arguments) if text}
    return {
        key: typed[key]
        if type(value) in (int, float, date) and key in _TEXT and _gives(str(typed.get(key)), value)
        else value
        for key, value in config.items()
    }
