"""Write a setting as a user would type it."""

import math
from collections.abc import Mapping
from typing import Any

import yaml

from deepreap.errors import UserError

_LINE_WIDTH = 110


def as_yaml(name: str, value: Any) -> str:
    """One line, such as `label_columns: [DR, glaucoma]`."""
    line = yaml.safe_dump(
        {name: value}, default_flow_style=True, sort_keys=False, allow_unicode=True, width=math.inf
    )
    return line.strip()[1:-1]


def setting_lines(name: str, value: Any, comment: str | None) -> list[str]:
    """The comment follows the setting, or stands above it if the line would be too long."""
    line = as_yaml(name, value)
    if not comment:
        return [line]
    comment = "# " + " ".join(comment.split())
    return [f"{line} {comment}"] if len(line + comment) < _LINE_WIDTH else [comment, line]


def doubt(cause: str, remedies: Mapping[str, Mapping[str, Any]]) -> UserError:
    """An error for what the data leave open. Each remedy is when it applies, and the settings to paste."""
    lines = [cause]
    for condition, settings in remedies.items():
        lines += [f"  {condition}, set:", *(f"    {as_yaml(*each)}" for each in settings.items())]
    return UserError("\n".join(lines))
