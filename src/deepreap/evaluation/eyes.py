"""One result for each eye, from all photographs of it."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from deepreap.cohort.identifying import patients_and_eyes
from deepreap.cohort.targets import Finding, Grade, Target, Targets

# For each grade, the expected grades at which a model's call steps up.
CutPoints = Mapping[str, Sequence[float]]


def cut_points_of(grade: Grade, fitted: CutPoints | None) -> Sequence[float]:
    """Without fitted ones, the expected grade is rounded."""
    return (fitted or {}).get(grade.name) or [n + 0.5 for n in range(grade.output_count)]


def _calls(
    target: Target,
    probabilities: np.ndarray,
    share_called: np.ndarray,
    cut_points: CutPoints | None,
) -> np.ndarray:
    places = np.arange(len(target.labels))
    if isinstance(target, Grade):
        called = np.digitize(probabilities @ places, cut_points_of(target, cut_points))
        return called[:, None] == places
    if not isinstance(target, Finding):
        return probabilities.argmax(1)[:, None] == places
    # A finding's calls also rest on the other findings, so the photographs vote. Disease wins a tie.
    return share_called >= 0.5 if any(target.pathologies()) else share_called > 0.5


def by_eye(
    scored: pd.DataFrame,
    targets: Targets,
    photographs: pd.DataFrame,
    cut_points: CutPoints | None = None,
) -> pd.DataFrame:
    """Rows like those of `with_truth`, with the mean probability of each eye under its first image.

    Photographs of an eye whose labels differ are of different visits, and stay apart. A target
    gets no rows if no eye has several photographs.
    """
    eyes, parts = patients_and_eyes(photographs).eye, [scored.iloc[:0]]
    for target in targets:
        own = scored[scored.label.isin(target.labels)]
        true_label = own[own.truth == 1].set_index("image").label
        keys = [own.image.map(eyes), own.image.map(true_label).fillna(""), own.label]
        means = own.groupby([key.to_numpy() for key in keys], sort=False).agg(
            image=("image", "first"),
            label=("label", "first"),
            probability=("probability", "mean"),
            predicted=("predicted", "mean"),
            truth=("truth", "first"),
            group=("group", "first"),
        )
        if len(means) < len(own):
            probabilities, shares = (
                means.pivot(index="image", columns="label", values=name)[target.labels]
                for name in ("probability", "predicted")
            )
            calls = _calls(target, probabilities.to_numpy(), shares.to_numpy(float), cut_points)
            places = shares.index.get_indexer(means.image), shares.columns.get_indexer(means.label)
            parts.append(means.assign(predicted=calls[places].astype(int)))
    return pd.concat(parts, ignore_index=True)
