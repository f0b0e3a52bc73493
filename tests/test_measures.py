"""Each measure against scikit-learn or SciPy, and the intervals against a known truth."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit, logit
from sklearn import metrics as reference
from sklearn.linear_model import LogisticRegression

from deepreap import metrics
from deepreap.evaluation import clinical, intervals
from deepreap.report.findings import how_many
from deepreap.report.participants import shareable_levels
from deepreap.report.tables import save_table
from deepreap.settings.report import Report


@given(st.integers(0, 10**6))
def test_f_scores(seed):
    truth, called = np.random.default_rng(seed).integers(2, size=(2, 40, 3))
    counts = metrics.outcomes(truth, called)
    for summed, average in ((counts.sum(0), None), (counts.sum((0, 1)), "micro")):
        precision, recall, f2, _ = reference.precision_recall_fscore_support(
            truth, called, beta=2, average=average
        )
        expected = [precision, recall, reference.f1_score(truth, called, average=average), f2]
        np.testing.assert_allclose(list(metrics.scores(summed).values()), expected)
    assert not metrics.outcomes(truth * np.nan, called).any()


@given(st.integers(0, 10**6))
def test_clinical_measures_with_ties_and_weights(seed):
    rng = np.random.default_rng(seed)
    probability = rng.integers(1, 12, 150) / 12
    truth, called, weights = (
        (rng.random(150) < probability) * 1.0,
        (probability > 0.4) * 1.0,
        rng.integers(3, size=150),
    )
    weighted = {"sample_weight": weights}
    line = LogisticRegression(alpha=0, tol=1e-10).fit(
        logit(probability)[:, None], truth, **weighted
    )
    expected = {
        "auroc": reference.roc_auc_score(truth, probability, **weighted),
        "average_precision": reference.average_precision_score(truth, probability, **weighted),
        "sensitivity": reference.recall_score(truth, called, **weighted),
        "specificity": reference.recall_score(truth, called, pos_label=0, **weighted),
        "ppv": reference.precision_score(truth, called, **weighted),
        "npv": reference.precision_score(truth, called, pos_label=0, **weighted),
        "brier": reference.brier_score_loss(truth, probability, **weighted),
        "calibration_slope": line.coef_[0, 0],
    }
    found = clinical.weighted_measures(truth, probability, called, weights[None] * 1.0)
    assert {name: value[0] for name, value in found.items()} == pytest.approx(expected, rel=1e-5)


def test_counts_wilson_and_rare_labels():
    assert clinical.wilson(0.85, 40) == pytest.approx(
        tuple(stats.binomtest(34, 40).proportion_ci(method="wilson"))
    )
    truth = np.r_[1, 1, 1, np.zeros(37)]
    scored = pd.DataFrame(
        {
            "label": "rare",
            "truth": truth,
            "probability": np.linspace(0.9, 0.1, 40),
            "group": range(40),
        }
    )
    scored["predicted"] = (scored.probability > 0.8) * 1
    rare, absent = clinical.clinical_table(
        pd.concat([scored, scored.assign(label="absent", truth=0.0)]), Report(), 0
    ).itertuples()
    assert [rare.tn, rare.fp, rare.fn, rare.tp] == list(
        reference.confusion_matrix(truth, scored.predicted).ravel()
    )
    assert rare.sensitivity == 1
    assert rare.sensitivity_low == pytest.approx(
        stats.binomtest(3, 3).proportion_ci(method="wilson").low
    )
    assert rare.too_few_cases
    assert rare.more_labels == np.ceil(40 * ((1 - rare.sensitivity_low) / 0.2) ** 2 - 40)
    assert np.isnan(absent.auroc)


def repeated_eyes(rng, eyes):
    groups = np.repeat(np.arange(eyes), rng.integers(1, 5, eyes))
    truth = (rng.random(eyes) < 0.3)[groups] * 1.0
    score = 1.5 * truth + 0.9 * rng.normal(size=eyes)[groups] + 0.44 * rng.normal(size=len(groups))
    probability = expit(1.5 * score - 2)
    return truth, probability, (probability > 0.2) * 1.0, groups


@pytest.mark.slow
def test_intervals_cover_the_truth_with_repeated_eyes(monkeypatch):
    monkeypatch.setattr(clinical, "FEWER_RESAMPLES", 300)
    rng = np.random.default_rng(0)
    *population, groups = repeated_eyes(rng, 200_000)
    true = {
        name: value[0]
        for name, value in clinical.weighted_measures(
            *population, np.ones((1, len(groups)))
        ).items()
    }
    true["f2"] = metrics.micro_f2(population[0][:, None], population[2][:, None])
    covered = []
    for seed in range(600):
        truth, probability, called, groups = repeated_eyes(rng, 200)
        row = clinical.label_measures(truth, probability, called, groups, seed)
        resampled = intervals.resampled_scores(
            metrics.outcomes(truth, called)[:, None], groups, seed
        )
        row["f2_low"], row["f2_high"] = intervals.interval(resampled["f2"])
        covered.append(
            {
                name: row[f"{name}_low"] <= value <= row[f"{name}_high"]
                for name, value in true.items()
            }
        )
    coverage = pd.DataFrame(covered).mean()
    print(coverage)
    assert coverage.between(0.92, 0.98).all(), coverage


@pytest.mark.parametrize(
    ("low", "high", "is_enough"),
    [(0.001, 0.009, True), (-0.004, 0.009, False), (0.004, 0.012, False)],
)
def test_enough_is_said_only_on_a_narrow_interval(low, high, is_enough):
    sweep = pd.DataFrame(
        {
            "fraction": [0.5, 1],
            "images": [50, 80],
            "loss": [0.005, 0],
            "loss_low": [low, 0],
            "loss_high": [high, 0],
        }
    )
    assert ("enough" in how_many(sweep, 0.01)) == is_enough


def test_subgroups_never_show_a_value_that_names_a_patient():
    groups = pd.Series(range(30))
    assert set(shareable_levels(pd.Series([f"mrn{n}" for n in range(30)]), groups)) == {
        "other (rare values)"
    }
    ages = shareable_levels(pd.Series([str(40 + n) for n in range(29)] + [None]), groups)
    assert set(ages) == {"under 49", "49 to under 59", "59 or more", "not given"}


def test_names_stay_text_in_latex(tmp_path):
    save_table(
        pd.DataFrame(
            {"label": [r"\input{x} & $5_a 10%"], "f2": 0.5, "f2_low": 0.4, "f2_high": 0.6}
        ),
        tmp_path / "t.csv",
    )
    written = (tmp_path / "t.tex").read_text()
    assert r"\textbackslash{}input\{x\} \& \$5\_a\\10\%" in written
    assert r"0.500\\(0.400 to 0.600)" in written


def test_a_wide_and_long_table_comes_in_pieces_that_lose_no_cell(tmp_path):
    names = [f"measure{n}{end}" for n in range(9) for end in ("", "_low", "_high")]
    table = pd.DataFrame(np.arange(40 * 27).reshape(40, 27) + 0.5, columns=names)
    table.insert(0, "label", [f"D{n}" for n in range(40)])
    save_table(table, tmp_path / "t.csv", Report(names={"D7": "Drusen"}).readable)
    written = (tmp_path / "t.tex").read_text()
    assert sorted(map(float, re.findall(r"\d+\.500", written))) == list(table[names].stack())
    pieces = re.findall(r"noindent.begin\{tabular\}\{@\{\}(l+)@", written)
    assert max(map(len, pieces)) <= 5
    assert written.count("Drusen") == len(pieces) / 2
    assert "Drusen" not in (tmp_path / "t.csv").read_text()
