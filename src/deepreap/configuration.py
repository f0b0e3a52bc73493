"""Complete a config from the defaults and check it. Needs only what Snakemake itself does."""

from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from deepreap.errors import UserError

DEMO = "builtin:demo"
_PATHS = ("images", "labels", "table", "outdir", "cache_dir", "weights_dir")


def _typed(value: Any, schema: Mapping[str, Any]) -> Any:
    """Snakemake hands over `false`, `null` and all values inside braces as text."""
    if isinstance(value, list):
        return [_typed(item, schema.get("items", {})) for item in value]
    takes_text = "string" in schema.get("type", "string" if not schema else "")
    if isinstance(value, str) and (not takes_text or value == "null"):
        try:
            return float(value) if "e-" in value else yaml.safe_load(value)
        except (ValueError, yaml.YAMLError):
            return value
    return value


def _merged(
    defaults: Mapping[str, Any], given: Mapping[str, Any], schema: Mapping[str, Any], where: str
) -> dict[str, Any]:
    merged = dict(defaults)
    for key, value in given.items():
        if key not in defaults:
            close = get_close_matches(str(key), list(defaults), 1)
            hint = f"Did you mean `{where}{close[0]}`?" if close else "See config/config.yaml."
            raise UserError(f"There is no setting `{where}{key}`. {hint}")
        part = schema["properties"][key]
        if isinstance(value, Mapping) and isinstance(defaults[key], Mapping):
            merged[key] = _merged(defaults[key], value, part, f"{where}{key}.")
        else:
            merged[key] = _typed(value, part)
    return merged


def complete_config(given: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    defaults, schema = (
        yaml.safe_load((folder / name).read_text("utf-8"))
        for name in ("config.yaml", "schema.yaml")
    )
    config = _merged(defaults, given, schema, "")
    for key in _PATHS:
        if isinstance(config[key], str | int) and config[key] != "":
            config[key] = str(Path(str(config[key])).expanduser())
    error = jsonschema.exceptions.best_match(
        jsonschema.Draft202012Validator(schema).iter_errors(config)
    )
    if error:
        raise UserError(
            f"The setting `{'.'.join(map(str, error.absolute_path))}` is wrong: {error.message}."
        )
    for key in ("images", "labels", "table", "weights_dir"):
        if config[key] not in (None, DEMO) and not Path(config[key]).exists():
            raise UserError(f"`{key}` names {config[key]}, which does not exist.")
    if config["images"] and Path(config["images"]).resolve() == Path(config["outdir"]).resolve():
        raise UserError("`outdir` must not be the folder of the images.")
    if config["split_column"] is not None and "random" in (config["splits"] or []):
        raise UserError("`split_column` gives the split, so `splits` can't include random.")
    return config
