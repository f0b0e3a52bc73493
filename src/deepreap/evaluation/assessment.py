"""Set a labelled cohort beside a model that was trained on another."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from deepreap.cohort.cohort import Cohort
from deepreap.cohort.gradings import as_gradings
from deepreap.cohort.inspection import photographs_in
from deepreap.cohort.targets import Targets
from deepreap.errors import UserError
from deepreap.io.cells import find_column, plain
from deepreap.models.classifier import Classifier
from deepreap.progress import announce

UNKNOWN_OVERLAP = (
    "The model can't tell whether these eyes were in its training: that record stays in its "
    "study's patient_data folder, which is not beside this copy."
)


def sheet_names(cohort: Cohort, targets: Targets, rename: Mapping[str, str]) -> dict[str, str]:
    """The cohort's name for each of a model's targets: those that match, and those in `rename`."""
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
    return sources


def in_model_terms(cohort: Cohort, targets: Targets, rename: Mapping[str, str]) -> Cohort:
    """The images that have a label of a model's `targets`, with those targets under its names."""
    sources = sheet_names(cohort, targets, rename)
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
    known = pd.DataFrame(values, cohort.values.index).dropna(how="all")
    if known.empty:
        raise UserError("No image has a label that the model knows.")
    by_patient = {target.name for target in cohort.targets if target.by_patient}
    return replace(
        cohort.subset(known.index),
        targets=Targets(replace(t, by_patient=sources[t.name] in by_patient) for t in shared),
        gradings=as_gradings(known),
    )


def common_targets(
    first: Targets, second: Targets, cohort: Cohort, rename: Mapping[str, str]
) -> tuple[Cohort, dict[str, str]]:
    """The cohort in the first model's terms, with only the targets that the second has too.

    With it comes the first model's name for each of those labels of the second.
    """

    def renames_for(targets: Targets) -> dict[str, str]:
        names = set(map(plain, targets.names))
        return {name: other for name, other in rename.items() if plain(name) in names}

    if unknown := set(rename) - {*renames_for(first), *renames_for(second)}:
        raise UserError(f"`--map` names {sorted(unknown)}, which neither model has as a label.")
    ours, theirs = (sheet_names(cohort, each, renames_for(each)) for each in (first, second))
    by_sheet_name = {theirs[target.name]: target for target in second if target.name in theirs}
    pairs = [(t, by_sheet_name[ours[t.name]]) for t in first if ours.get(t.name) in by_sheet_name]
    if not pairs:
        raise UserError(
            f"The models' labels are {first.names} and {second.names}, and no label of the sheet "
            "belongs to both. Say which are the same with `--map`, or in Python with `rename`."
        )
    labels: dict[str, str] = {}
    for own, other in pairs:
        if own.kind != other.kind or list(map(plain, own.values)) != list(map(plain, other.values)):
            raise UserError(
                f"{own.name!r} is a {own.kind} of {list(own.values)} in the first model and a "
                f"{other.kind} of {list(other.values)} in the second, so they can't be compared."
            )
        labels |= dict(zip(other.labels, own.labels, strict=True))
    shared = Targets(own for own, _ in pairs)
    return in_model_terms(cohort, shared, renames_for(shared)), labels


def seen_in_training(model: Classifier, cohort: Cohort) -> list[str] | None:
    """The images that show an eye from the model's training. None if the model can't tell."""
    if not (eyes := model.trained.training_eyes):
        return None
    was_seen = eyes.include(photographs_in(cohort), model.settings.cache_dir, model.threads)
    return list(cohort.photographs.index[was_seen])
