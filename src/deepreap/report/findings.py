"""What the report says of the papers' steps, and its table of claims, computed from the results."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from deepreap.evaluation.intervals import Estimate, interval
from deepreap.reap.sweep import smallest_fraction
from deepreap.report.published import (
    PUBLISHED,
    claim,
    is_gain,
    printed_overall,
    reaches,
)
from deepreap.report.results import Results
from deepreap.report.wording import estimate, in_a_list, with_interval
from deepreap.settings import Settings

PAPER = PUBLISHED["deep_reap"]


@dataclass
class SplitResults:
    """The results of one split."""

    results: Results
    split: str

    def table(self, name: str) -> pd.DataFrame:
        return self.results.table(f"{self.split}_{name}")

    def overall(self, stage: str) -> pd.Series:
        table = self.table("table1")
        return table[table.stage == stage].iloc[0]

    def gain(self, stage: str, against: str) -> Estimate:
        return estimate(
            self.table("gains").set_index(["stage", "against"]).loc[stage, against], "gain"
        )

    def under_fit(self, count: int = 3) -> list[str]:
        return list(self.table("under_fit").dropna(subset="rank_sum").label[:count])

    def resampled_f2(self) -> np.ndarray:
        return self.results.array(f"{self.split}_resampled")

    def spreading(self) -> dict[str, Any]:
        return self.results.record(f"{self.split}_spreading")


def how_many(sweep: pd.DataFrame, tolerance: float) -> str:
    row = smallest_fraction(sweep, tolerance)
    if row.images == sweep.images.max():
        return (
            f"No smaller training set came within {tolerance:g} of the F2 of the largest one tried "
            f"({row.images:,.0f} images), so more labels may still help."
        )
    size = f"{row.images:,.0f} images ({row.fraction:.0%} of the training part)"
    loss = with_interval(estimate(row, "loss"))
    if max(row.loss_high, row.loss_high - row.loss_low) <= tolerance:
        return f"{size} are enough: they lose {loss} of F2 against the largest set."
    return (
        f"{size} is the smallest set that came within {tolerance:g} of the largest one's F2. It "
        f"loses {loss}: that interval is too wide to say that this many will do."
    )


def _targeting(results: SplitResults) -> str:
    gain = results.gain("refined", "random_control")
    verdict = {"yes": "beat", "no": "did worse than", "not shown": "were not shown to beat"}[
        is_gain(gain)
    ]
    return f"The targeted images {verdict} as many random ones: F2 differs by {with_interval(gain, '+')}."


def _effect_of_repeats(splits: Mapping[str, SplitResults], leak: float) -> str:
    random, grouped = splits["random"], splits["grouped"]
    gap = random.overall("refined").f2 - grouped.overall("refined").f2
    low, high = interval(random.resampled_f2() - grouped.resampled_f2())
    return (
        f"On the paper's random split, {leak:.0%} of test images show an eye that is also in the "
        f"training part. F2 there is {random.overall('refined').f2:.3f}, which differs from the "
        f"score on unseen eyes by {with_interval((gap, low, high), '+')}."
    )


def image_findings(
    splits: Mapping[str, SplitResults], counts: Mapping[str, Any], settings: Settings
) -> list[str]:
    headline = next(iter(splits.values()))
    refined = headline.overall("refined")
    tested = (
        "eyes that it never saw"
        if headline.split == "grouped"
        else "a random split, where eyes may repeat"
    )
    ranked = headline.under_fit(len(settings.additions.quotas))
    under_fit = list(map(settings.report.readable, ranked))
    sentences = [
        f"Trained on {refined.images:,} images and tested on {tested}, the paper's refined model has "
        f"an F2 of {with_interval(estimate(refined, 'f2'))}, with a recall of {refined.recall:.0%} "
        f"and a precision of {refined.precision:.0%}. A model that ignores the picture reaches an F2 "
        f"of {refined.f2_chance:.3f}."
        + (" So it is not shown to do better." if refined.f2_low <= refined.f2_chance else ""),
        how_many(headline.table("sweep"), settings.sweep.tolerance),
        f"The most under-fit categories: {in_a_list(under_fit)}."
        if under_fit
        else "Every category is too rare to rank.",
        _targeting(headline),
    ]
    if len(splits) > 1:
        sentences.append(_effect_of_repeats(splits, counts["test_eyes_in_training"]["random"]))
    return sentences


def _false_label_cost(curves: pd.DataFrame) -> Estimate:
    by_run = (
        curves[curves.p <= 0.5].groupby(["false_labels", "run"]).f2.mean().unstack("false_labels")
    )
    costs = (by_run[False] - by_run[True]).to_numpy() if len(by_run) else np.array([np.nan])
    low, high = interval(np.random.default_rng(0).choice(costs, (2000, len(costs))).mean(1))
    return costs.mean(), low, high


def image_claims(
    splits: Mapping[str, SplitResults],
    combinations: int,
    comparison: pd.DataFrame,
    tolerance: float,
) -> pd.DataFrame:
    """Judged on the paper's own protocol where that ran, and F2 on each split."""
    own = splits.get("random") or splits["grouped"]
    printed = printed_overall("refined")
    rows = [
        claim(
            "Label combinations",
            str(PAPER["combinations"]),
            str(combinations),
            "yes" if combinations == PAPER["combinations"] else "no",
        )
    ]
    for results, name in [
        *((each, "f2") for each in splits.values()),
        (own, "precision"),
        (own, "recall"),
    ]:
        found = estimate(results.overall("refined"), name)
        text = f"{name.capitalize()} of the refined model, {results.split} split"
        rows.append(
            claim(text, f"{printed[name]:.3f}", with_interval(found), reaches(found, printed[name]))
        )

    def costs_little(text: str, cost: Estimate) -> dict[str, str]:
        held = reaches((-cost[0], -cost[2], -cost[1]), -tolerance)
        return claim(f"{text} at most {tolerance:g} of F2", "about 0", with_interval(cost), held)

    sweep = own.table("sweep")
    rows += [
        costs_little("Halving the training set costs", estimate(row, "loss"))
        for _, row in sweep[sweep.fraction == PAPER["enough_fraction"]].iterrows()
    ]
    rows.append(
        costs_little(
            "False labels cost the curves (p ≤ 0.5)", _false_label_cost(own.table("pll_curves"))
        )
    )
    shared = len(set(own.under_fit()) & set(PAPER["under_fit"]))
    held = {3: "yes", 0: "no"}.get(shared, f"{shared} of 3")
    rows.append(
        claim(
            "The under-fit categories",
            in_a_list(PAPER["under_fit"]),
            in_a_list(own.under_fit()),
            held,
        )
    )
    rise, gain = (
        printed["f2"] - printed_overall("initial")["f2"],
        own.gain("refined", "initial"),
    )
    rows.append(
        claim(
            "The added images raise F2",
            f"{rise:+.3f}",
            with_interval(gain, "+"),
            reaches(gain, rise),
        )
    )
    gain = own.gain("refined", "random_control")
    rows.append(
        claim(
            "Targeted images beat random ones",
            "not tested",
            with_interval(gain, "+"),
            is_gain(gain),
        )
    )
    best = comparison.dropna().sort_values("validation_f2").tail(1)
    measured = [f"{row.backbone}, F2 {row.validation_f2:.3f}" for row in best.itertuples()] or [
        "not run"
    ]
    is_complete = len(best) and comparison.validation_f2.notna().all()
    held = (
        "not judged"
        if not is_complete
        else "yes"
        if best.backbone.item() == "inception_v3"
        else "no"
    )
    rows.append(
        claim("InceptionV3 is the best of three networks", "F2 0.70 to 0.723", measured[0], held)
    )
    return pd.DataFrame(rows)


def table_findings(found: Mapping[str, Estimate]) -> list[str]:
    return [
        f"On the table, the searched network is right for {with_interval(found['nested_accuracy'])} "
        f"of rows that the search never saw, with an AUC of {found['nested_auc'][0]:.3f}. The "
        f"search's own score for its best network was {found['search_best_accuracy'][0]:.3f}.",
        f"Distinctiveness removes {found['share_pruned_by_angle'][0]:.0%} of a wide network's units, "
        f"besides {found['share_dead'][0]:.0%} that are dead, and changes its accuracy by "
        f"{with_interval(found['gain_from_pruning'], '+')}.",
    ]
