"""Check the config against its schema, in words that a user can act on."""

from pathlib import Path
from typing import Any

import jsonschema
import yaml


def check_config(config: dict[str, Any], folder: Path) -> None:
    properties = {}
    for part in folder.glob("schema.*.yaml"):
        properties.update(yaml.safe_load(part.read_text()))
    jsonschema.validate(config, {"properties": properties})
