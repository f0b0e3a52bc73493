"""Label Studio's exports, as a plain table with a row for each annotation."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from deepreap.errors import UserError

GRADER = "annotator"
_BOOKKEEPING = ["annotation_id", "id", "created_at", "updated_at", "lead_time"]


def is_export(sheet: pd.DataFrame) -> bool:
    return {"annotation_id", GRADER} <= set(sheet)


def bookkeeping(sheet: pd.DataFrame) -> list[str]:
    return [column for column in sheet if column in _BOOKKEEPING]


def _cell(value: Any) -> str:
    """As the tool's own CSV export writes it."""
    if isinstance(value, dict) and len(value.get("choices", ())) == 1:
        return str(value["choices"][0])
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


def _annotations(task: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if "data" not in task:  # JSON-MIN is flat already.
        yield task
        return
    done = [each for each in task.get("annotations", []) if not each.get("was_cancelled")]
    for annotation in done or [{}]:
        grader = annotation.get("completed_by")
        # Choices that come with a place belong to a drawn region, not to the whole image.
        answers = {
            each["from_name"]: each["value"]
            for each in annotation.get("result", [])
            if each.get("type") == "choices" and set(each["value"]) == {"choices"}
        }
        about = {GRADER: grader["id"] if isinstance(grader, dict) else grader}
        yield task["data"] | answers | about | {"annotation_id": annotation.get("id")}


def json_rows(path: Path, text: str) -> list[list[str]]:
    """A header, and then a row for each annotation."""
    try:
        records = [record for task in json.loads(text) for record in _annotations(task)]
        header = list(dict.fromkeys(key for record in records for key in record))
        return [header, *([_cell(record.get(key)) for key in header] for record in records)]
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise UserError(
            f"{path.name} is not a JSON or JSON-MIN export of Label Studio ({error!r})."
        ) from None
