"""How well graders agree with each other, and a model with them, with 95% intervals."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from deepreap.cohort.gradings import opinions
from deepreap.cohort.targets import Classes, Finding, Target, Targets
from deepreap.evaluation.grades import Cases, weighted_agreement
from deepreap.evaluation.intervals import interval, resampled_weights

_RESAMPLES = 1000
GRADERS, MODEL = "graders", "model and graders"
COLUMNS = [
    "target",
    "images",
    "between",
    "cases",
    *(name + end for name in ("agreement", "kappa") for end in ("", "_low", "_high")),
]


def _stated(gradings: pd.DataFrame, target: Target) -> pd.DataFrame:
    """`image`, `grader` and the `place` of their value, for the images that several graders gave one."""
    said = gradings[target.name]
    table = said.index.to_frame(index=False).assign(place=pd.Index(target.values).get_indexer(said))
    table = table[table.place >= 0]
    return table[table.image.duplicated(keep=False)]


def _called_places(predicted: pd.DataFrame, target: Target) -> pd.Series:
    calls = predicted[target.labels].dropna().to_numpy(int)
    places = calls[:, 0] if isinstance(target, Finding) else calls.argmax(1)
    return pd.Series(places, predicted[target.labels].dropna().index)


def _measures(pairs: pd.DataFrame, target: Target, groups: pd.Series, seed: int) -> Iterator[float]:
    """Of pairs of answers. Each image counts once, however many pairs it has."""
    first, second = pairs.place.to_numpy(int), pairs.place_other.to_numpy(int)
    shares = 1 / pairs.groupby("image").place.transform("size").to_numpy()
    own_groups, rng = groups[pairs.image].to_numpy(), np.random.default_rng(seed)
    weights = shares * np.vstack(
        [np.ones(len(pairs)), *resampled_weights(own_groups, rng, _RESAMPLES)]
    )
    cases = Cases(
        pd.Index(pairs.image), first, second, np.eye(len(target.values))[second], own_groups
    )
    # A finding is measured as a class of two values.
    found = weighted_agreement(
        cases,
        Classes(target.name, target.values) if isinstance(target, Finding) else target,
        weights,
    )
    yield pairs.image.nunique()
    if (first == second).all():
        # Every resample would agree too. The share gets the exact bound for so many patients instead.
        yield from (
            1.0,
            0.025 ** (1 / len(set(own_groups))),
            1.0,
            found["kappa"][0],
            np.nan,
            np.nan,
        )
    else:
        for values in (found["accuracy"], found["kappa"]):
            yield from (values[0], *interval(values[1:]))


def agreement_table(
    gradings: pd.DataFrame,
    targets: Targets,
    groups: pd.Series,
    seed: int,
    predicted: pd.DataFrame | None = None,
    predicted_part: str = "test",
) -> pd.DataFrame:
    """For each target, the share of equal answers and Cohen's kappa, which is quadratic for a grade.

    With more than two graders, all their pairs are pooled. Rulings do not count. `predicted` has a
    model's calls, by image and label. On those of its images that several graders have graded,
    it is set against each of them, beside the graders on the same images.
    """
    rows, own = [], opinions(gradings)
    for target in targets:
        stated = _stated(own, target)
        pairs = stated.merge(stated, on="image", suffixes=("", "_other"))
        pairs = pairs[pairs.grader < pairs.grader_other]
        compared = {("all", GRADERS): pairs}
        if predicted is not None and set(target.labels) <= set(predicted):
            called = _called_places(predicted, target).rename("place_other")
            compared[predicted_part, GRADERS] = pairs[pairs.image.isin(called.index)]
            compared[predicted_part, MODEL] = stated.join(called, on="image", how="inner")
        rows += [
            (target.name, *names, *_measures(each, target, groups, seed))
            for names, each in compared.items()
            if len(each)
        ]
    return pd.DataFrame(rows, columns=COLUMNS)
