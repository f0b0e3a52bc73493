"""Score a model, with its decisions fixed, on a labelled cohort."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from deepreap.cohort.cohort import Cohort
from deepreap.cohort.inspection import photographs_in
from deepreap.cohort.targets import Targets
from deepreap.errors import UserError
from deepreap.evaluation.clinical import clinical_table, with_truth
from deepreap.evaluation.grades import confusion_table, grade_table, with_cuts
from deepreap.io.cells import find_column, plain
from deepreap.metrics import micro_f2
from deepreap.models.classifier import Classifier
from deepreap.progress import announce


@dataclass(repr=False)
class Assessment:
    # A row for each label, with 95% intervals.
    measures: pd.DataFrame
    # A row for each grade or class as a whole, and how often each of its values was taken for another.
    grades: pd.DataFrame
    confusion: pd.DataFrame
    # The rows of `predict`, and those of them that have a `truth` and a `group`.
    predictions: pd.DataFrame
    scored: pd.DataFrame
    summary: dict[str, Any]
    # The images that show an eye from training. None if the model can't tell.
    in_training: list[str] | None
    # The measures without those patients, if there are both kinds.
    measures_unseen: pd.DataFrame | None


def labels_in_model_terms(
    cohort: Cohort, targets: Targets, rename: Mapping[str, str]
) -> tuple[pd.DataFrame, Targets]:
    """The cohort's labels under the model's names: those that match, and those in `rename`.

    The model's targets come with them, by patient where the cohort's labels are.
    """
    theirs = cohort.targets.names
    sources = {
        name: other for name in targets.names for other in theirs if plain(other) == plain(name)
    }
    for name, other in rename.items():
        if plain(name) not in map(plain, targets.names):
            raise UserError(
                f"`--map` takes 'MODEL LABEL=SHEET LABEL', and the model's labels are {targets.names}."
            )
        sources[find_column(targets.names, name, "--map")] = find_column(theirs, other, "--map")
    if not sources:
        raise UserError(
            f"The model's labels are {targets.names} and the sheet's are {theirs}. Say which are "
            "the same with `--map 'MODEL LABEL=SHEET LABEL'`, or in Python with `rename`."
        )
    if missing := [name for name in targets.names if name not in sources]:
        announce(f"Not scored, since the sheet has no such label: {', '.join(missing)}.")
    shared, values = Targets(each for each in targets if each.name in sources), {}
    for target in shared:
        given = cohort.values[sources[target.name]].dropna()
        values[target.name] = given.map(plain).map({plain(each): each for each in target.values})
        if len(foreign := given[values[target.name].isna()]):
            raise UserError(
                f"{sources[target.name]!r} has the value {foreign.iloc[0]!r}, and the model knows "
                f"{target.name!r} only as {list(target.values)}."
            )
    labels = shared.to_labels(pd.DataFrame(values, cohort.values.index)).dropna(how="all")
    by_patient = {target.name for target in cohort.targets if target.by_patient}
    return labels, Targets(
        replace(t, by_patient=sources.get(t.name) in by_patient) for t in targets
    )


def assess(model: Classifier, cohort: Cohort, rename: Mapping[str, str]) -> Assessment:
    settings = model.settings
    labels, targets = labels_in_model_terms(cohort, model.targets, rename)
    if labels.empty:
        raise UserError("No image has a label that the model knows.")
    cohort = cohort.subset(labels.index)
    groups, (predictions, flagged, _) = cohort.photographs.group, model.score(cohort)
    scored = with_truth(predictions, labels, groups, targets)
    in_training = measures_unseen = None
    if eyes := model.trained.training_eyes:
        was_trained_on = eyes.include(photographs_in(cohort), settings.cache_dir, model.threads)
        in_training = list(labels.index[was_trained_on])
        unseen = scored[~scored.group.isin(groups[was_trained_on])]
        if 0 < len(unseen) < len(scored):
            measures_unseen = clinical_table(
                with_cuts(unseen, targets), settings.report, settings.seed
            )
    summary = {
        "images": len(cohort),
        "patients": groups.nunique(),
        "unfamiliar": len(flagged),
        "micro_f2": micro_f2(scored[["truth"]].to_numpy(), scored[["predicted"]].to_numpy()),
        "in_training": None if in_training is None else len(in_training),
    }
    measures = clinical_table(with_cuts(scored, targets), settings.report, settings.seed)
    grades = grade_table(scored, targets, cohort.photographs, settings.seed)
    return Assessment(
        measures,
        grades,
        confusion_table(scored, targets),
        predictions,
        scored,
        summary,
        in_training,
        measures_unseen,
    )
