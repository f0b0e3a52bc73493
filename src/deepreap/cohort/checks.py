"""The one check before long work, whatever the cohort's source. Every image that is left out is counted."""

from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from deepreap.cache import fingerprint
from deepreap.cohort.cohort import Cohort
from deepreap.cohort.dataset import require_both_outcomes
from deepreap.cohort.describing import reading_table
from deepreap.cohort.draft import Draft, Problem
from deepreap.cohort.targets import Finding, Grade, Targets
from deepreap.cohort.vietai import is_vietai
from deepreap.errors import UserError
from deepreap.progress import announce

# These are left out and counted, but never stop a study.
_EXPECTED = ("no fellow eye", "not a photograph")


class Checked(NamedTuple):
    cohort: Cohort
    # From files to the cohort, for the report.
    counts: dict[str, Any]
    reading: pd.DataFrame
    # Each `file` that is not analysed, with the `reason`.
    left_out: pd.DataFrame


def _file_problems(cohort: Cohort, files: pd.DataFrame) -> list[Problem]:
    table = files.set_axis(cohort.photographs.index).dropna(subset="problem")
    # A report or a volume scan may lie among the photographs, but nobody should have labelled it.
    is_expected = table.is_something_else.astype(bool) & ~table.index.isin(cohort.labelled.index)
    return [
        Problem(
            "not a photograph" if is_expected[image] else "unreadable", f"{file} {problem}", image
        )
        for image, file, problem in table[["file", "problem"]].itertuples()
    ]


def _copy_problems(cohort: Cohort) -> list[Problem]:
    """Files with identical bytes and opposite labels. Grades may differ, as two graders' do."""
    digests = cohort.photographs.digest.dropna()
    copies = cohort.values.loc[digests.index[digests.duplicated(keep=False)]].groupby(digests)
    differs, problems = copies.nunique() > 1, []
    grades = [target.name for target in cohort.targets if isinstance(target, Grade)]
    if count := differs[grades].any(axis=1).sum():
        announce(
            f"{count} photographs are there more than once, with different grades. Each copy keeps its "
            "own, and copies never lie on both sides of the split."
        )
    opposed = differs.drop(columns=grades)
    for digest, own in opposed[opposed.any(axis=1)].iterrows():
        images = list(copies.groups[digest])
        text = f"{' and '.join(images)} are identical files, and conflict in {list(own.index[own])}"
        problems += [Problem("conflicting", text, image) for image in images]
    return problems


def _with_learnable_targets(cohort: Cohort, is_being_graded: bool) -> tuple[Cohort, list[str]]:
    """Leave out the findings that no image has, unless more labels may come. Return their names too."""
    labels = cohort.labelled
    can_grow = len(labels) < len(cohort)
    absent = [
        t.name for t in cohort.targets if isinstance(t, Finding) and labels[t.name].max() == 0
    ]
    if absent and len(absent) == len(cohort.targets) and not is_being_graded:
        raise UserError(
            f"No image has any of {absent}, so there is nothing to learn. Check `label_columns`."
        )
    if absent:
        ending = (
            "More labels are needed to learn that."
            if can_grow
            else "That is left out of the study."
        )
        announce(f"No image has {', '.join(map(repr, absent))}. {ending}")
    # A first batch may well be all of one kind. Training checks this again.
    if not (is_being_graded and can_grow):
        require_both_outcomes(labels, cohort.targets)
    if can_grow or not absent:
        return cohort, []
    kept = Targets(target for target in cohort.targets if target.name not in absent)
    return replace(cohort, targets=kept, gradings=cohort.gradings[kept.names]), absent


def check_cohort(
    draft: Draft, files: pd.DataFrame, skip: bool, for_training: bool = True
) -> Checked:
    """`files` comes from `inspect_files`, with a row for each of the draft's photographs.

    A set that is only scored need not have both outcomes of each target.
    """
    photographs = draft.cohort.photographs.assign(
        position=range(len(files)), digest=files.digest.to_numpy()
    )
    whole = replace(draft.cohort, photographs=photographs)
    problems = draft.problems + _file_problems(whole, files) + _copy_problems(whole)
    faults = list(dict.fromkeys(each.text for each in problems if each.kind not in _EXPECTED))
    if faults and not skip:
        raise UserError(
            f"The images and their sheet have {len(faults)} problems:\n  "
            + "\n  ".join(faults)
            + "\nMend them, or set `skip_problems=true` to leave these out and have them counted."
        )
    ungradable = [
        Problem("ungradable", "is ungradable", image)
        for image in photographs.index[photographs.ungradable]
    ]
    excluded = {each.image: each for each in ungradable + problems if each.image}
    cohort = whole.subset(photographs.index[~photographs.index.isin(excluded)])
    only_ungradable = [image for image, each in excluded.items() if each.kind == "ungradable"]
    cohort = replace(cohort, ungradable=photographs.loc[only_ungradable])
    if len(cohort) == 0:
        raise UserError("No readable, gradable image is left.")
    cohort, without_cases = (
        _with_learnable_targets(cohort, draft.is_being_graded) if for_training else (cohort, [])
    )
    counts = {
        "files": len(files),
        "excluded": Counter(each.kind for each in excluded.values()),
        "named_without_file": sum(problem.image is None for problem in problems),
        "passed_over": len(draft.passed_over),
        "without_cases": without_cases,
        "with_patient": cohort.photographs.patient.count(),
        "is_split_given": (cohort.photographs.split == "test").any(),
        "is_vietai": is_vietai(cohort.labels),
        "images_checksum": fingerprint(sorted(cohort.photographs.digest)),
        "sheet_sha256": draft.sheet_digest,
    }
    reasons = draft.passed_over | {
        photographs.file[image]: each.text for image, each in excluded.items()
    }
    if skipped := len(excluded) - counts["excluded"]["ungradable"]:
        announce(f"{skipped} files are left out for a problem, or as they are no photographs.")
    is_read = photographs.index.isin(cohort.photographs.index) | photographs.ungradable
    reading = reading_table(whole.subset(photographs.index[is_read]))
    return Checked(
        cohort, counts, reading, pd.DataFrame(reasons.items(), columns=["file", "reason"])
    )
