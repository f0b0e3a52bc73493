"""Say in words how the data were read."""

import pandas as pd

from deepreap.cohort.cohort import Cohort
from deepreap.cohort.draft import Draft
from deepreap.cohort.gradings import disputed, opinions
from deepreap.cohort.targets import UNGRADABLE, Finding

NO_PATIENTS = (
    "No patients are known. A patient's two eyes can then fall on both sides of the split, which "
    "flatters the results. If you can, set `group_column` or `patient_pattern`."
)


def _patients(photographs: pd.DataFrame) -> list[str]:
    known = photographs.patient.dropna()
    if known.empty:
        return [NO_PATIENTS]
    lines = [f"{len(known)} of {len(photographs)} images are of {known.nunique()} known patients."]
    if (scopes := photographs.name_scope.nunique()) > 1:
        lines.append(
            f"{scopes} folders use the same ids in their file names, so each folder has patients of its "
            "own, unless the vessels show the same eyes."
        )
    return lines


def describe_cohort(cohort: Cohort) -> list[str]:
    gradable = cohort.values[~cohort.photographs.ungradable]
    lines, labelled = [], gradable.dropna(how="all")
    for target in cohort.targets:
        counts = labelled[target.name].value_counts()
        if isinstance(target, Finding):
            kind, said = "Label", f"{counts.get('1', 0)} positive, {counts.get('0', 0)} negative"
        else:
            kind = target.kind.capitalize()
            said = ", ".join(f"{counts.get(value, 0)} of {value!r}" for value in target.values)
        ending = " It is known only by patient, and is learned and scored so." * target.by_patient
        lines.append(
            f"{kind} {target.name!r}: {said}, {len(labelled) - counts.sum()} unknown.{ending}"
        )
    if ungradable := cohort.photographs.ungradable.sum():
        lines.append(f"{ungradable} images are ungradable, and are left out.")
    if (graders := opinions(cohort.gradings).index.get_level_values("grader").nunique()) > 1:
        lines.append(f"There are {graders} graders. Their majority stands, and a tie is unknown.")
    if disputes := len(disputed(cohort.gradings)):
        lines.append(
            f"They differ on {disputes} images, which `deepreap grade` lets you adjudicate."
        )
    if (parts := cohort.photographs.split.value_counts()).any():
        lines.append(
            f"The given split has {parts.get('train', 0)} training and {parts.get('test', 0)} test images."
        )
        lines += ["With no test image, a split is drawn instead."] * ("test" not in parts)
    return [
        *lines,
        *_patients(cohort.photographs),
        f"{len(labelled)} of {len(cohort)} images have labels.",
    ]


def describe_draft(draft: Draft) -> str:
    lines = [
        f"Column {name!r}: {role}." for name, role in draft.roles.items() if role != "a finding"
    ]
    if missing := sum(problem.image is None for problem in draft.problems):
        lines.append(f"{missing} names in the sheet have no file.")
    if draft.passed_over:
        name, reason = next(iter(draft.passed_over.items()))
        lines.append(
            f"{len(draft.passed_over)} files are passed over. The first, {name}, {reason}."
        )
    return "\n".join(lines + describe_cohort(draft.cohort))


def reading_table(cohort: Cohort) -> pd.DataFrame:
    """`image`, `patient`, `target` and `value`. With no targets yet, each image still has a row."""
    values = cohort.values.astype(object) if cohort.targets else cohort.values.assign(**{"": None})
    values.loc[cohort.photographs.ungradable] = UNGRADABLE
    table = values.rename_axis(columns="target").stack().reset_index(name="value")
    table.insert(1, "patient", table.image.map(cohort.photographs.patient))
    return table
