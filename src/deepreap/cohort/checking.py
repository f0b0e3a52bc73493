"""The one check before long work: list every problem, and count every image that is left out."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import pandas as pd

from deepreap.errors import UserError

# These are left out and counted, but never stop a study.
_EXPECTED = "no fellow eye"


def check_photographs(
    photographs: pd.DataFrame,
    files: pd.DataFrame,
    sheet_problems: Sequence[dict[str, str]],
    skip: bool,
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Return the photographs that are analysed, and the counts from files to those."""
    unreadable = files.dropna(subset="problem")
    problems = [*sheet_problems] + [
        {"kind": "unreadable", "file": file, "text": f"{file} {problem}"}
        for file, problem in zip(unreadable.file, unreadable.problem, strict=True)
    ]
    faults = [problem["text"] for problem in problems if problem["kind"] != _EXPECTED]
    if faults and not skip:
        raise UserError(
            f"The images and their sheet have {len(faults)} problems:\n  "
            + "\n  ".join(faults)
            + "\nMend them, or set `skip_problems=true` to leave these out and have them counted."
        )
    reasons = dict.fromkeys(photographs.file[photographs.ungradable], "ungradable")
    reasons |= {problem["file"]: problem["kind"] for problem in problems if "file" in problem}
    kept = photographs[~photographs.file.isin(reasons)].drop(columns="ungradable")
    kept = kept.merge(files[["file", "digest"]].reset_index(names="position"), on="file")
    if kept.empty:
        raise UserError("No readable, gradable image is left.")
    counts = {
        "files": len(files),
        "excluded": Counter(reasons.values()),
        "named_without_file": sum("file" not in problem for problem in problems),
    }
    return kept, counts
