"""The one check before long work: list every problem, and count every image that is left out."""

from collections import Counter
from dataclasses import replace
from typing import Any

import pandas as pd

from deepreap.cache import fingerprint
from deepreap.cohort.cohort import Cohort
from deepreap.cohort.draft import Draft, Problem
from deepreap.cohort.vietai import is_vietai
from deepreap.errors import UserError

# These are left out and counted, but never stop a study.
_EXPECTED = "no fellow eye"


def check_cohort(draft: Draft, files: pd.DataFrame, skip: bool) -> tuple[Cohort, dict[str, Any]]:
    """Return the cohort that is analysed, and the counts from files to that.

    `files` comes from `inspect_files`, with a row for each of the draft's photographs.
    """
    photographs = draft.cohort.photographs.assign(
        position=range(len(files)), digest=files.digest.to_numpy()
    )
    problems = draft.problems + [
        Problem("unreadable", f"{file} {problem}", image)
        for image, file, problem in zip(photographs.index, files.file, files.problem, strict=True)
        if pd.notna(problem)
    ]
    faults = [problem.text for problem in problems if problem.kind != _EXPECTED]
    if faults and not skip:
        raise UserError(
            f"The images and their sheet have {len(faults)} problems:\n  "
            + "\n  ".join(faults)
            + "\nMend them, or set `skip_problems=true` to leave these out and have them counted."
        )
    reasons = dict.fromkeys(photographs.index[photographs.ungradable], "ungradable")
    reasons |= {problem.image: problem.kind for problem in problems if problem.image}
    cohort = replace(draft.cohort, photographs=photographs).subset(
        photographs.index[~photographs.index.isin(reasons)]
    )
    if len(cohort) == 0:
        raise UserError("No readable, gradable image is left.")
    return cohort, {
        "files": len(files),
        "excluded": Counter(reasons.values()),
        "named_without_file": sum(problem.image is None for problem in problems),
        "is_vietai": is_vietai(cohort.labels),
        "images_checksum": fingerprint(sorted(cohort.photographs.digest)),
        "sheet_sha256": draft.sheet_digest,
    }
