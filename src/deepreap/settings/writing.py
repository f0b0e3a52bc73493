"""Write a setting as a user would type it."""

import math
from typing import Any

import yaml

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
