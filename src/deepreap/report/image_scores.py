"""Table I, and each gain beside its control."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from deepreap.cohort.targets import Targets
from deepreap.evaluation.intervals import interval, mean_of_known, resampled_scores
from deepreap.metrics import MEASURES, outcomes, ratio, scores
from deepreap.report.published import PUBLISHED

OVERALL = "overall"


class StageScores(NamedTuple):
    """Means over runs. The last axis is the micro average, and then each label."""

    measured: dict[str, np.ndarray]
    resampled: dict[str, np.ndarray]


def score_stage(
    predictions: pd.DataFrame, truth: pd.DataFrame, groups: np.ndarray, targets: Targets, seed: int
) -> StageScores:
    runs = pd.factorize(predictions.run)[0]
    places = (
        runs,
        truth.index.get_indexer(predictions.image),
        truth.columns.get_indexer(predictions.label),
    )
    called, probabilities = np.zeros((2, runs.max() + 1, *truth.shape))
    called[places], probabilities[places] = predictions.predicted, predictions.probability
    scored = [targets.scored_labels(truth.to_numpy(), each, groups) for each in probabilities]
    counts = outcomes(np.stack(scored, 1), called.swapaxes(0, 1))
    counts = np.concatenate([counts.sum(2, keepdims=True), counts], 2)
    measured = {name: mean_of_known(values, 0) for name, values in scores(counts.sum(0)).items()}
    return StageScores(measured, resampled_scores(counts, groups, seed))


def f2_by_chance(truth: pd.DataFrame, targets: Targets) -> np.ndarray:
    """The best F2 of a model that ignores the picture: overall, and then for each label.

    It calls a label on every image or on none. Overall, it calls the commonest value of each grade
    or class, and as many of the commonest findings as pay.
    """
    hits, false_alarms = truth.eq(1).sum().to_numpy(), truth.eq(0).sum().to_numpy()
    values = [
        own.start + hits[own].argmax() for t, own, _ in targets.columns() if not t.has_threshold
    ]
    findings = [own.start for target, own, _ in targets.columns() if target.has_threshold]
    rarity = np.nan_to_num(ratio(false_alarms, hits + false_alarms), nan=1)
    called = values + sorted(findings, key=rarity.__getitem__)
    found, alarms = (
        each[called].cumsum()[max(len(values) - 1, 0) :] for each in (hits, false_alarms)
    )
    overall = scores(np.column_stack([found, alarms, hits.sum() - found]))["f2"]
    alone = scores(np.column_stack([hits, false_alarms, 0 * hits]))["f2"]
    return np.array([np.nan_to_num(overall).max(), *alone])


def table_one(
    stages: Mapping[str, StageScores],
    sets: pd.DataFrame,
    known: pd.DataFrame,
    truth: pd.DataFrame,
    targets: Targets,
    least_cases: int,
    is_vietai: bool,
) -> pd.DataFrame:
    """`known` holds the label that each training image was trained with, given or spread."""
    cases = truth.eq(1).sum()
    parts = []
    for stage, members in sets.groupby("stage", sort=False):
        per_label = known.loc[members.image].eq(1).sum()
        part = pd.DataFrame({"stage": stage, "label": [OVERALL, *truth]})
        part["images"] = np.rint(
            np.array([len(members), *per_label]) / members.run.nunique()
        ).astype(int)
        for name in MEASURES:
            part[name] = stages[stage].measured[name]
            part[f"{name}_low"], part[f"{name}_high"] = interval(stages[stage].resampled[name])
        part["f2_chance"] = f2_by_chance(truth, targets)
        part["note"] = ["", *np.where(cases < least_cases, "too few test cases to judge", "")]
        if is_vietai:
            printed = PUBLISHED["deep_reap"]["table1"].get(stage, {})
            for column, name in enumerate(("images", *MEASURES)):
                part[f"published_{name}"] = part.label.map(
                    {label: row[column] for label, row in printed.items()}
                )
        parts.append(part)
    table = pd.concat(parts)
    return table.astype({"published_images": "Int64"}) if is_vietai else table


def gains(stages: Mapping[str, StageScores]) -> pd.DataFrame:
    """Differences of micro F2 on the same resamples of eyes and runs."""
    pairs = [
        ("refined", "initial"),
        ("random_control", "initial"),
        ("refined", "random_control"),
        ("full", "refined"),
    ]
    if "refined_best" in stages:
        pairs.append(("refined_best", "refined"))
    for stage in stages:
        if stage.startswith("selected_"):
            pairs += [(stage, stage.replace("selected", "random")), (stage, "initial")]
    rows = []
    for stage, control in pairs:
        ours, theirs = stages[stage], stages[control]
        low, high = interval(ours.resampled["f2"][:, 0] - theirs.resampled["f2"][:, 0])
        rows.append((stage, control, ours.measured["f2"][0] - theirs.measured["f2"][0], low, high))
    return pd.DataFrame(rows, columns=["stage", "against", "gain", "gain_low", "gain_high"])


def f2_by_labels_read(
    stages: Mapping[str, StageScores], sets: pd.DataFrame, training_images: int
) -> pd.DataFrame:
    """The paper's stages are stratified by label, so they read every training label."""
    sizes = sets.groupby("stage").size() / sets.groupby("stage").run.nunique()
    rows = []
    for stage, found in stages.items():
        choice, _, number = stage.rpartition("_")
        trained, read = (
            (int(number),) * 2 if number.isdigit() else (round(sizes[stage]), training_images)
        )
        estimate = found.measured["f2"][0], *interval(found.resampled["f2"][:, 0])
        rows.append((choice if number.isdigit() else stage, trained, read, *estimate))
    return pd.DataFrame(
        rows, columns=["choice", "images", "labels_read", "f2", "f2_low", "f2_high"]
    )
