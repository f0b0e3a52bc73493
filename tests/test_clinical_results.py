"""Skill, referrals, eyes, sites and paired differences, on tables whose truth is known."""

import docx
import numpy as np
import pandas as pd
import pytest
from conftest import default_config
from scipy import stats
from scipy.special import expit
from sklearn.metrics import fbeta_score, roc_auc_score

from deepreap.cohort.cohort import Cohort
from deepreap.cohort.gradings import as_gradings, finding_values
from deepreap.cohort.targets import Grade, Targets
from deepreap.evaluation.clinical import by_chance, net_benefit, weighted_measures
from deepreap.evaluation.differences import Contender, difference_table
from deepreap.evaluation.eyes import by_eye
from deepreap.evaluation.referrals import referral_cases, referral_table
from deepreap.evaluation.skill import SIGNIFICANCE, skill_p_value
from deepreap.report.clinical_results import (
    clinical_figures,
    clinical_tables,
    results_by_site,
    scored_rows,
)
from deepreap.report.clinical_section import ClinicalSection
from deepreap.report.comparison import Comparison
from deepreap.report.galleries import heat_map_candidates, worst_errors
from deepreap.report.image_scores import StageScores, f2_by_chance, gains
from deepreap.report.participants import participant_table
from deepreap.report.results import Results
from deepreap.report.style import Palette
from deepreap.settings.report import Report


def cohort_of(labels, per_patient=4):
    """A patient's first photographs are of the left eye, and as many of the right."""
    places = np.arange(len(labels))
    names = pd.Index([f"image{n}" for n in places], name="image")
    labels, groups = labels.set_axis(names), places // per_patient
    sides = np.where(places % per_patient < per_patient / 2, "left", "right")
    facts = {"group": groups, "patient": groups.astype(str), "side": sides, "eye": places}
    photographs = pd.DataFrame(facts | {"site": None}, names)
    return Cohort(
        photographs, Targets.findings(labels), as_gradings(finding_values(labels)), labels[[]]
    )


def drawn_cohort(rng, patients, prevalences=(0.4, 0.2, 0.03)):
    """All four photographs of a patient have the same labels."""
    truth = (rng.random((patients, len(prevalences))) < prevalences).repeat(4, 0) * 1
    return cohort_of(pd.DataFrame(truth).add_prefix("finding "))


def as_predictions(probabilities):
    table = probabilities.rename_axis(columns="label").stack().reset_index(name="probability")
    return table.assign(predicted=(table.probability > 0.5) * 1)


def predicted(cohort, rng, signal):
    """Most of the noise is the patient's own, so photographs are far from independent."""
    shape = cohort.labels.shape
    noise = rng.normal(size=shape)[cohort.photographs.group] + 0.3 * rng.normal(size=shape)
    return as_predictions(expit(signal * (cohort.labels - 0.5) + noise))


def test_chance_seldom_passes_for_skill_and_skill_is_found():
    rng = np.random.default_rng(0)

    def p_values(signal, count):
        cohorts = (drawn_cohort(rng, 40) for _ in range(count))
        rows = (scored_rows(predicted(each, rng, signal), each) for each in cohorts)
        return np.array(list(map(skill_p_value, rows)))

    by_luck = p_values(0, 120)
    assert (by_luck < SIGNIFICANCE).sum() <= 2
    assert 0.02 < (by_luck < 0.2).mean() < 0.25
    assert (p_values(2, 10) < SIGNIFICANCE).all()


@pytest.mark.parametrize("fault", [None, "shuffled labels", "one answer for all"])
def test_the_summary_says_when_there_is_no_skill(fault):
    cohort = drawn_cohort(rng := np.random.default_rng(1), 60)
    predictions = predicted(cohort, rng, 3)
    if fault == "shuffled labels":
        cohort = cohort_of(cohort.labels.iloc[4 * rng.permutation(60).repeat(4)])
    elif fault:
        predictions = predictions.assign(probability=0.6, predicted=1)
    tables = clinical_tables(predictions, cohort, Report(), 0)
    section = ClinicalSection(Results(tables), "", cohort.targets, Report())
    said = " ".join([section.verdict(), *section.sentences()])
    assert ("shows no skill" in said) == ("referrals are not shown" in said) == bool(fault)
    assert ("By image, the AUROC is" in said) != bool(fault)


def test_chance_is_what_predictions_unrelated_to_the_truth_get():
    rng, count = np.random.default_rng(0), 200_000
    truth, called = (rng.random((2, count)) < [[0.2], [0.35]]) * 1.0
    probability = 0.2 + rng.normal(0, 1e-4, count)
    chance = by_chance(truth, called)
    found = weighted_measures(truth, probability, called, np.ones((1, count)), list(chance))
    assert {name: value[0] for name, value in found.items()} == pytest.approx(chance, abs=0.01)


def test_chance_in_f2_is_the_best_of_all_fixed_calls_with_one_value_of_a_grade():
    rng = np.random.default_rng(0)
    targets = Targets([*Targets.findings("abc"), Grade("dr", tuple("012"))])
    grades = np.eye(3)[rng.choice(3, 300, p=[0.3, 0.4, 0.3])]
    labels = pd.DataFrame(np.hstack([rng.random((300, 3)) < [0.02, 0.6, 0.3], grades]))
    fixed = (np.r_[calls, value] for calls in np.ndindex(2, 2, 2) for value in np.eye(3))
    best = max(fbeta_score(labels, np.tile(c, (300, 1)), beta=2, average="micro") for c in fixed)
    assert f2_by_chance(labels, targets)[0] == pytest.approx(best)


def test_net_benefit_by_hand():
    truth, probability = np.array([1, 1, 0, 0, 0.0]), np.array([0.9, 0.3, 0.6, 0.25, 0.1])
    found = net_benefit(truth, probability, np.array([0.2, 0.5]))
    assert found == pytest.approx([(2 - 2 / 4) / 5, (1 - 1) / 5])


def test_retakes_are_counted_in_three_ways():
    # Patients with two eyes: found, missed, to retake, and then healthy: cleared twice, and to retake.
    truth = [1, 0, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, np.nan]
    cohort = cohort_of(pd.DataFrame({"glaucoma": truth}), per_patient=2)
    probabilities = pd.DataFrame({"glaucoma": [0.9] + [0.1] * 13}, cohort.labels.index)
    usable = [0, 1, 1, 1, 0, 1, 1, 1, 1, 1, 1, 0, 1, 1]
    quality = pd.DataFrame({"image": cohort.labels.index, "quality": usable, "usable": usable})
    cases = referral_cases(as_predictions(probabilities), quality, cohort)
    table = referral_table(cases, 0).query("by == 'patient'").set_index("retakes")
    assert table[["cases", "sensitivity", "specificity"]].T.to_dict("list") == {
        "counted as referred": pytest.approx([6, 2 / 3, 2 / 3]),
        "counted as errors": pytest.approx([6, 1 / 3, 2 / 3]),
        "left out": pytest.approx([4, 1 / 2, 1]),
    }


def test_a_finding_by_eye_is_the_mean_of_its_photographs():
    cohort = drawn_cohort(rng := np.random.default_rng(2), 30, [0.4])
    scored = scored_rows(predicted(cohort, rng, 1), cohort)
    eyes = by_eye(scored, cohort.targets, cohort.photographs)
    pairs = scored[["probability", "predicted", "truth"]].to_numpy().reshape(60, 2, 3)
    expected = [pairs[..., 0].mean(1), pairs[..., 1].max(1), pairs[:, 0, 2]]
    np.testing.assert_allclose(eyes[["probability", "predicted", "truth"]].T, expected)


def test_sites_are_scored_one_by_one_and_a_tiny_one_is_not_named():
    truth = np.r_[np.arange(40) < 32, np.arange(40) < 8, 1, 0] * 1
    cohort = cohort_of(pd.DataFrame({"glaucoma": truth}), per_patient=1)
    sites = np.repeat(["north", "south", "ward 7"], [40, 40, 2])
    # Each site's model ranks it perfectly, at a level that suits the other site.
    probability = np.where(sites == "north", 0.1, 0.6) + 0.1 * truth
    assert roc_auc_score(truth, probability) < 0.5
    predictions = as_predictions(cohort.labels.assign(glaucoma=probability)).assign(site=sites)
    results = results_by_site(predictions, cohort, Report(), 0)
    assert results["measures"].set_index("site").auroc.to_dict() == {"north": 1, "south": 1}
    assert [text.get_text() for text in results["curves"].legends[0].texts] == ["north", "south"]


def test_a_difference_has_the_interval_of_a_bootstrap_over_patients():
    cohort = drawn_cohort(rng := np.random.default_rng(3), 80, [0.4])
    first = predicted(cohort, rng, 1)
    truth = cohort.labels.to_numpy().ravel()
    second = first.assign(probability=first.probability + 0.05 * truth + rng.normal(0, 0.02, 320))

    def difference(patients):
        rows = (4 * patients[:, None] + np.arange(4)).ravel()
        cases, controls = rows[truth[rows] == 1], rows[truth[rows] == 0]
        before, after = (
            np.greater.outer(own[cases], own[controls]).mean()
            for own in (first.probability.to_numpy(), second.probability.to_numpy())
        )
        return after - before

    expected = stats.bootstrap(
        (np.arange(80),), difference, n_resamples=1500, method="percentile", rng=rng
    ).confidence_interval
    table = difference_table(Contender(first), Contender(second), cohort, 0)
    row = table.set_index("measure").loc["auroc"]
    assert row.difference == pytest.approx(difference(np.arange(80)))
    assert (row.difference_low, row.difference_high) == pytest.approx(tuple(expected), abs=0.004)
    assert row.verdict == "better"
    same = difference_table(Contender(first), Contender(first), cohort, 0)
    assert set(same.verdict) == {"not shown"}
    assert not same.filter(like="difference").any(axis=None)


@pytest.mark.filterwarnings("ignore:Glyph")
def test_a_comparison_writes_a_page_with_its_title_and_no_image(tmp_path):
    cohort = drawn_cohort(rng := np.random.default_rng(4), 40, [0.4])
    predictions = {"unadapted": predicted(cohort, rng, 0), "adapted": predicted(cohort, rng, 3)[8:]}
    settings = default_config(report={"names": {"finding 0": "<i>Drusen\x07"}})
    comparison = Comparison(predictions, cohort, settings, "Did it help?", "Out of fold.")
    comparison.save(tmp_path)
    assert comparison.verdict == "better"
    text = "\n".join(each.text for each in docx.Document(tmp_path / "report.docx").paragraphs)
    assert text.startswith("Did it help?")
    assert "On these 152 images, the adapted model is better than the unadapted one" in text
    assert "The unadapted model shows no skill" in text
    assert "&lt;i&gt;Drusen" in (tmp_path / "report.html").read_text()
    written = [path for path in tmp_path.iterdir() if path.suffix in (".csv", ".tex", ".html")]
    assert not any("image10" in path.read_text() for path in written)


def test_every_label_is_drawn_in_its_own_look_with_its_auroc():
    cohort = drawn_cohort(rng := np.random.default_rng(5), 20, [0.4] * 11)
    rows = scored_rows(predicted(cohort, rng, 1), cohort)
    whole, last = (
        clinical_figures(own, cohort, Report(names={"finding 10": "Drusen"}))["curves"]
        for own in (rows, rows[rows.label == "finding 10"])
    )
    panels = {axes.get_title(): axes for axes in whole.axes if axes.lines}
    assert len(panels) == 11
    assert panels["Drusen"].lines[1].get_color() == last.axes[0].lines[1].get_color()
    own = rows[rows.label == "finding 10"]
    legend = panels["Drusen"].get_legend().texts[0].get_text()
    assert legend == f"AUROC {roc_auc_score(own.truth, own.probability):.2f}"
    palette = Palette([f"dr={n}" for n in range(46)])
    assert len({tuple(palette.look(label).values()) for label in palette.labels}) == 46
    assert palette.look("dr>=2") == palette.look("dr=2")


def test_the_participants_are_counted_by_patient_and_a_rare_value_is_pooled():
    cohort = cohort_of(pd.DataFrame({"glaucoma": [1, 0, 0, 0] * 30}))
    cohort.subgroups["sex"] = np.repeat(["F", "M", "Ms Rare"], [72, 44, 4])
    cohort.subgroups["age"] = np.repeat(np.arange(40, 70), 4).astype(str)
    table = participant_table(cohort, {"all": cohort.labels.index, "few": cohort.labels.index[:8]})
    cells = table.set_index(["characteristic", "level"]).T.to_dict("list")
    assert [cells[name, ""][0] for name in ("Patients", "Eyes", "Images")] == ["30", "60", "120"]
    assert cells["sex (patients)", "F"] == ["18 (60.0%)", "2 (100.0%)"]
    assert cells["age (patients)", "median (quartiles)"] == ["54.5 (47.2 to 61.8)", ""]
    assert cells["glaucoma (images)", "present"][0] == "30 (25.0%)"
    assert "Rare" not in table.to_csv()
    predictions = predicted(cohort, np.random.default_rng(0), 1)
    subgroups = clinical_tables(predictions, cohort, Report(), 0)["subgroups"].set_index("level")
    assert list(subgroups.index[subgroups.subgroup == "sex"]) == ["F", "M"]
    women = roc_auc_score(cohort.labels[:72], predictions.probability[:72])
    assert subgroups.auroc["F"] == pytest.approx(women)


def test_the_worst_error_of_a_grade_is_the_farthest_and_a_grade_has_no_figure_four():
    grade, plain = Grade("dr", tuple("0123")), cohort_of(pd.DataFrame({"x": [0, 0, 0]}))
    values = pd.DataFrame({"dr": ["1", "3", "2"]}, plain.labels.index)
    cohort = Cohort(plain.photographs, Targets([grade]), as_gradings(values), plain.subgroups)
    rows = [[1, 0, 0, 0], [0.6, 0.1, 0.1, 0.2], [0, 0, 1, 0]]
    errors = worst_errors(as_predictions(pd.DataFrame(rows, values.index, grade.labels)), cohort)
    assert errors[["image", "called"]].to_numpy().tolist() == [
        ["image1", "dr=0"],
        ["image0", "dr=0"],
    ]
    assert heat_map_candidates(cohort.labels, cohort.targets)["figure4"].empty


def test_the_stage_refined_best_is_set_against_refined_only_where_it_ran():
    def stages(*more):
        names = ["initial", "refined", "random_control", "full", *more]
        return {
            name: StageScores({"f2": np.array([n / 10])}, {"f2": np.full((9, 1), n / 10)})
            for n, name in enumerate(names)
        }

    assert "refined_best" not in set(gains(stages()).stage)
    last = gains(stages("refined_best")).iloc[-1]
    assert (last.stage, last.against, last.gain) == ("refined_best", "refined", pytest.approx(0.3))
