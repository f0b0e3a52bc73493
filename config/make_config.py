"""Write config.yaml and schema.yaml from the typed settings. Run it as `make config`."""

from collections.abc import Iterator
from pathlib import Path

import yaml

from deepreap.settings import Settings
from deepreap.settings.section import Section
from deepreap.settings.writing import setting_lines

# The heading that comes before each of these keys.
HEADINGS = {
    "images": "Your photographs. Name data for one study, and only that study runs.",
    "table": "Your table",
    "seed": "The run",
    "splits": "The image study",
    "table_study": "The table study",
}
NOTICE = "# Written by `make config` from src/deepreap/settings.\n"


def _lines(section: Section, indent: str = "") -> Iterator[str]:
    for name, field in type(section).model_fields.items():
        value = getattr(section, name)
        if not indent and name in HEADINGS:
            yield f"\n# ---- {HEADINGS[name]} ----"
        # A range has no defaults of its own, and stays on one line.
        if isinstance(value, Section) and not value.model_fields_set:
            yield f"{indent}{name}:" + (f" # {field.description}" if field.description else "")
            yield from _lines(value, indent + "  ")
        else:
            default = value.model_dump() if isinstance(value, Section) else field.default
            yield from (indent + line for line in setting_lines(name, default, field.description))


def contents() -> dict[str, str]:
    title = "# Every setting, with its default. Change some with `--config` or `--configfile`.\n"
    return {
        "config.yaml": title + NOTICE + "\n".join(_lines(Settings())) + "\n",
        "schema.yaml": NOTICE + yaml.safe_dump(Settings.model_json_schema(), sort_keys=False),
    }


if __name__ == "__main__":
    for name, text in contents().items():
        Path(__file__).with_name(name).write_text(text, encoding="utf-8")
