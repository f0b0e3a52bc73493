"""Give a command an option for each setting that says how labels are read."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
import yaml

from deepreap.errors import UserError
from deepreap.settings import ReadingSettings, Settings
from deepreap.settings.as_typed import as_typed

_FLAGS = ("skip_problems",)


def with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """They take the place of the command's `**options`, beside `--configfile`."""
    signature = inspect.signature(command)
    parameters = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
    helps = {name: field.description for name, field in ReadingSettings.model_fields.items()}
    helps["configfile"] = "A study.yaml, whose settings the options override."
    for name, text in helps.items():
        if name not in ("images", "labels"):
            option = typer.Option(
                f"--{name.replace('_', '-')}", help=text, rich_help_panel="Reading"
            )
            kind: Any = Annotated[(bool if name in _FLAGS else str) | None, option]
            parameters.append(
                inspect.Parameter(
                    name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind
                )
            )
    command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return command


def given_settings(configfile: str | None = None, **options: Any) -> dict[str, Any]:
    """Lists and mappings are written as in YAML."""
    try:
        given = yaml.safe_load(Path(configfile).read_text("utf-8")) if configfile else {}
        given = as_typed(dict(given or {}), filter(None, [configfile]), [])
        for name, value in options.items():
            is_yaml = (
                isinstance(value, str)
                and value.startswith(("[", "{"))
                and name != "patient_pattern"
            )
            if value is not None:
                given[name] = yaml.safe_load(value) if is_yaml else value
    except (yaml.YAMLError, ValueError, TypeError) as error:
        raise UserError(f"The settings are not valid YAML: {error}") from None
    return given


def checked_settings(given: dict[str, Any]) -> Settings:
    settings = Settings().changed(given)
    settings.check_for_a_run()
    return settings
