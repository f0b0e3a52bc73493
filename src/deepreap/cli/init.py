"""`deepreap init`: write down how the data are read, as a study's settings."""

from collections.abc import Iterator
from pathlib import Path
from textwrap import wrap
from typing import Any

from deepreap.cli.options import checked_settings
from deepreap.cohort.describing import describe_draft
from deepreap.cohort.reading.drafting import read_draft
from deepreap.cohort.sources import find_images
from deepreap.errors import UserError
from deepreap.settings import ReadingSettings
from deepreap.settings.writing import as_yaml


def _comment(text: str) -> Iterator[str]:
    """Every line starts with the mark, whatever a column's name holds."""
    for line in text.splitlines():
        # An indented line is a setting to paste, and must stay whole.
        yield from (f"# {part}" for part in ([line] if line.startswith(" ") else wrap(line, 108)))


def _study_text(out: Path, settings: dict[str, Any], preamble: str) -> str:
    lines = [
        *_comment(f"Check it with `deepreap run check_images --configfile {out}`."),
        "#",
        *_comment(preamble),
    ]
    fields = ReadingSettings.model_fields
    for name in [
        *(each for each in fields if each in settings),
        *(each for each in settings if each not in fields),
    ]:
        description = fields[name].description if name in fields else None
        lines += [
            "",
            *_comment((description or "").partition(" null:")[0]),
            as_yaml(name, settings[name]),
        ]
    lines += ["", "# Other settings of the reading. Take away the first # to use one."]
    for name, field in fields.items():
        if name not in settings:
            lines.append(f"# {as_yaml(name, field.default)}  # {field.description}")
    return "\n".join(lines) + "\n"


def write_study(given: dict[str, Any], out: Path) -> None:
    """A doubt is written into the file too, so that its remedy is at hand there."""
    if out.exists():
        raise UserError(f"{out} is there already. Delete it, or name another file in `--out`.")
    settings = checked_settings(given)
    listing = find_images(settings)
    try:
        draft = read_draft(listing, settings)
    except UserError as error:
        out.write_text(_study_text(out, given, f"THIS MUST BE DECIDED FIRST:\n{error}"), "utf-8")
        raise UserError(f"{error}\n{out} is written, and waits for that.") from None
    account = describe_draft(draft)
    out.write_text(
        _study_text(out, draft.guessed | given, f"How the data are read:\n{account}"), "utf-8"
    )
    print(f"{account}\nWrote {out}. Next: deepreap run check_images --configfile {out}")
