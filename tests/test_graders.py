"""Several graders: their columns in a sheet, their agreement, and what more labels would gain."""

import numpy as np
import pandas as pd
import pytest
from conftest import clustered_images, shown
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from deepreap.cohort.gradings import RULING, as_gradings
from deepreap.cohort.targets import Classes, Finding, Grade, Targets
from deepreap.errors import UserError
from deepreap.evaluation.agreement import GRADERS, MODEL, agreement_table
from deepreap.evaluation.learning_curve import TOO_EARLY, learning_curve
from deepreap.models.head import KernelRidgeHead

ROWS = "a1,1,1,0,1,p\nb2,1,0,,0,q\nc3,ungradable,ungradable,1,0,r\nd4,,0,,1,s\n"


@pytest.mark.parametrize(
    ("header", "settings"),
    [
        ("DR_grader1,DR_grader2,DR_grader3", {}),
        ("Reader A DR,Reader B DR,Reader C DR", {"label_columns": ["DR", "glaucoma"]}),
        ("DR (rater 1),DR (rater 2),DR (rater 3)", {}),
        ("x,y,z", {"grader_columns": {"DR": ["x", "y", "z"]}}),
        ("x,y,z", {"grader_columns": {"DR": {"A": "x", "B": "y", "C": "z"}}}),
    ],
)
def test_a_column_for_each_grader(read, header, settings):
    draft = read(f"image,{header},glaucoma,patient\n{ROWS}", **settings)
    cohort = draft.cohort
    assert draft.problems == []
    assert shown(cohort.values.DR) == "1 . . 0"
    assert list(cohort.photographs.ungradable) == [False, False, True, False]
    assert shown(cohort.values.glaucoma) == "1 0 . 1"
    # A column that no grader owns is one opinion, and so shows no agreement.
    assert cohort.gradings.glaucoma.isin(["0", "1"]).sum() == 4
    assert shown(cohort.photographs.patient) == "p q r s"


def test_graders_columns_stay_apart_if_they_are_named_or_have_a_verdict(read):
    text = "image,DR grader 1,DR grader 2{}\na1,1,0{}\nb2,0,1{}\n"
    apart = read(text.format("", "", ""), label_columns="DR grader 1")
    assert apart.cohort.targets.names == ["DR grader 1"]
    assert len(read(text.format("", "", ""), grader_columns={}).cohort.targets) == 2
    judged = text.format(",DR", ",1", ",0")
    assert shown(read(judged, label_columns="DR").cohort.values.DR) == "1 0 . ."
    with pytest.raises(UserError, match="has one already"):
        read(judged, grader_columns={"DR": ["DR grader 1", "DR grader 2"]})


def gradings_of(said):
    rows = [
        as_gradings(pd.DataFrame({"x": list(map(str, places))}), grader)
        for grader, places in said.items()
    ]
    return pd.concat(rows)


@given(
    st.integers(0, 10**6),
    st.sampled_from([Finding("x"), Classes("x", tuple("012")), Grade("x", tuple("0123"))]),
)
def test_agreement_is_cohens_kappa(seed, target):
    rng, count = np.random.default_rng(seed), len(target.values)
    first = rng.integers(count, size=60)
    second, model = np.where(rng.random((2, 60)) < 0.6, first, rng.integers(count, size=(2, 60)))
    gradings = gradings_of({"A": first, "B": second[:50], RULING: first})
    values = pd.DataFrame({"x": list(map(str, model[:30]))})
    table = agreement_table(
        gradings, Targets([target]), pd.Series(range(60)), 0, Targets([target]).to_labels(values)
    ).set_index(["images", "between"])
    pairs = {
        ("all", GRADERS): (first[:50], second[:50]),
        ("test", GRADERS): (first[:30], second[:30]),
        ("test", MODEL): (np.r_[first[:30], second[:30]], np.tile(model[:30], 2)),
    }
    weights = "quadratic" if isinstance(target, Grade) else None
    for key, pair in pairs.items():
        row = table.loc[key]
        assert row.kappa == pytest.approx(
            cohen_kappa_score(*pair, labels=range(count), weights=weights)
        )
        assert row.agreement == pytest.approx(np.mean(pair[0] == pair[1]))
        assert row.kappa_low <= row.kappa <= row.kappa_high
    assert list(table.cases) == [50, 30, 30]


def test_the_interval_resamples_patients():
    first, second = np.random.default_rng(0).integers(2, size=(2, 30)).repeat(9, 1)
    gradings, targets = gradings_of({"A": first, "B": second}), Targets.findings("x")
    by_patient, by_image = (
        agreement_table(gradings, targets, pd.Series(np.arange(270) // size), 0).iloc[0]
        for size in (9, 1)
    )
    widths = [each.kappa_high - each.kappa_low for each in (by_patient, by_image)]
    assert widths[0] / widths[1] == pytest.approx(3, rel=0.2)


def test_full_agreement_on_a_few_patients_is_not_shown_as_certain():
    gradings = gradings_of(dict.fromkeys("AB", [0, 1] * 6))
    row = agreement_table(gradings, Targets.findings("x"), pd.Series(range(12)), 0).iloc[0]
    assert row.agreement_low == pytest.approx(binomtest(12, 12).proportion_ci().low)
    assert (row.kappa, np.isnan(row.kappa_low)) == (1, True)


def curve_of(images):
    kernel = KernelRidgeHead().kernel(images.inputs, images.groups)
    return learning_curve(kernel, images.targets, images.labels, images.groups, 0)


def test_the_curve_ends_at_the_left_out_auroc_and_says_whether_it_still_rises():
    rising = clustered_images(400, width=200, noise=4.0)
    curve = curve_of(rising)
    left_out = KernelRidgeHead().fit(rising.inputs, rising.labels, rising.groups).left_out_
    assert list(curve.points.labels) == [50, 100, 200, 400]
    assert curve.points.auroc.iloc[-1] == pytest.approx(roc_auc_score(rising.labels, left_out))
    assert curve.advice.startswith("More labels are likely to help, most for")
    flat = clustered_images(400, noise=0.2)
    assert curve_of(flat).advice.startswith("More labels are unlikely to help")
    flat.labels[4:, 3] = 0
    assert "More cases are needed of d (" in curve_of(flat).advice
    assert curve_of(clustered_images(20)).advice == TOO_EARLY
