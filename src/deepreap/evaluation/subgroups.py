"""Each target's measures within each subgroup of patients."""

from collections.abc import Mapping

import pandas as pd

from deepreap.cohort.targets import Grade, Targets
from deepreap.evaluation.clinical import columns_of, fewest_patients, label_measures
from deepreap.evaluation.grades import cut_name, with_cuts

_MEASURES = ("auroc", "sensitivity", "specificity")
_COLUMNS = ["images", "positives"]
_COLUMNS += [name + end for name in _MEASURES for end in ("", "_low", "_high")]


def main_labels(targets: Targets) -> list[str]:
    """The findings, the values of classes, and for a grade the cut from which it is referred."""
    return [
        label
        for target in targets
        for label in (
            [cut_name(target, target.values[target.referable().index(True)])]
            if isinstance(target, Grade)
            else target.labels
        )
    ]


def subgroup_table(
    scored: pd.DataFrame,
    targets: Targets,
    subgroups: Mapping[str, pd.Series],
    least_cases: int,
    seed: int,
) -> pd.DataFrame:
    """`scored` comes from `with_truth`. Each of `subgroups` gives every image's level."""
    scored, rows = with_cuts(scored, targets), []
    for label in main_labels(targets):
        of_label = scored[scored.label == label]
        for subgroup, levels in subgroups.items():
            for level, own in of_label.groupby(of_label.image.map(levels), observed=True):
                found = label_measures(*columns_of(own), own.group.to_numpy(), seed, _MEASURES)
                shown = {name: found[name] for name in _COLUMNS}
                rows.append(
                    {"label": label, "subgroup": subgroup, "level": level}
                    | {"patients": own.group.nunique(), **shown}
                    | {"too_few_cases": fewest_patients(own) < least_cases}
                )
    return (
        pd.DataFrame(rows)
        if rows
        else pd.DataFrame(columns=["label", "subgroup", "level", "patients"])
    )
