"""The workflow from outside: its files, its honesty, and what it reruns."""

import os
import re
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from conftest import ROOT, default_config, snakemake
from sklearn.metrics import fbeta_score

from deepreap.cohort.cohort import load_cohort
from deepreap.io.files import read_labels, read_table, write_table
from deepreap.models.frozen import FrozenLearner
from deepreap.reap.spreading import normalised
from deepreap.reap.step_two import step_two
from deepreap.reap.training_sets import read_sets
from deepreap.source_code import files_behind

INTERFACE = {
    "images/reading.csv": "image,patient,target,value",
    "images/groups.csv": "image,group",
    "images/clinical/test/predictions.csv": "image,label,probability,predicted",
    "images/grouped/split.csv": "image,part",
    "images/grouped/training_sets.csv": "stage,run,image",
    "images/grouped/test_predictions.csv": "stage,run,image,label,probability,predicted",
    "images/label_next.csv": "rank,image,reason",
    "images/suspect_labels.csv": "image,label,given,score",
    "table/predictions.csv": "model,fold,row,probability,predicted",
}


def planned(output):
    """The rules of a dry run, with their numbers of jobs."""
    stats = output.partition("Job stats:")[2].partition("total")[0]
    return {rule: int(jobs) for rule, jobs in re.findall(r"^(\w+) +(\d+)$", stats, re.MULTILINE)}


def plan(study, inputs, *arguments):
    return planned(
        snakemake(
            study.folder, "-n", "--configfile", inputs.config, *arguments, root=study.folder
        ).stdout
    )


def test_the_interface(study):
    for name, header in INTERFACE.items():
        assert (study.results / name).read_text().partition("\n")[0] == header
    for pattern, twin in (("*.tex", ".csv"), ("*.png", ".pdf")):
        files = list(study.results.rglob(pattern))
        assert len(files) > 10
        assert all(path.with_suffix(twin).exists() for path in files)
    assert "Label 'exudates':" in study.output


def test_no_test_patient_is_trained_on_or_listed(study):
    groups = read_table(study.images / "groups.csv").set_index("image").group
    assert groups.groupby(groups.index.str[:14]).nunique().max() == 1
    assert groups.nunique() == 84
    split = read_table(study.images / "grouped/split.csv")
    tested = set(groups[split.image[split.part == "test"]])
    for name in ("grouped/training_sets", "grouped/spread_labels", "label_next", "suspect_labels"):
        named = set(groups[read_table(study.images / f"{name}.csv").image])
        assert named
        assert not named & tested


def test_table_one_follows_from_the_predictions_and_the_control_is_matched(study, inputs):
    truth = read_table(inputs.images / "labels.csv").melt("image", var_name="label")
    predictions = read_table(study.images / "grouped/test_predictions.csv").merge(truth)
    f2 = predictions.groupby(["stage", "run"]).apply(
        lambda own: fbeta_score(own.value.astype(int), own.predicted, beta=2)
    )
    table = (
        read_table(study.images / "grouped/table1.csv")
        .query("label == 'overall'")
        .set_index("stage")
    )
    assert table.f2.to_dict() == pytest.approx(f2.groupby("stage").mean().to_dict(), abs=1e-6)
    assert set(table.index) == {
        "initial",
        "refined",
        "refined_best",
        "random_control",
        "full",
        "selected_20",
    }
    assert table.images["initial"] < table.images["refined"] == table.images["random_control"]
    sets = (
        read_table(study.images / "grouped/training_sets.csv")
        .query("run == 0")
        .groupby("stage")
        .image
    )
    assert set(sets.get_group("refined_best")) == set(sets.get_group("refined"))


@pytest.fixture(scope="module")
def rerun_with_flipped(study, inputs, tmp_path_factory):
    """Flip some images' labels in a copy of the study, whose ledger holds the split fixed."""

    def rerun(images, *targets):
        folder = tmp_path_factory.mktemp("flipped")
        shutil.copytree(study.folder / "labelling", folder / "labelling")
        sheet = read_table(inputs.images / "labels.csv").set_index("image")
        sheet.loc[images, sheet.columns[2:]] = 1 - sheet.loc[images, sheet.columns[2:]]
        write_table(sheet.reset_index(), folder / "flipped.csv")
        paths = [f"results/images/{name}" for name in targets]
        snakemake(folder, *paths, "--configfile", inputs.config, "--config", "labels=flipped.csv")
        return folder / "results/images"

    return rerun


def test_flipping_every_test_label_changes_no_choice_and_no_probability(study, rerun_with_flipped):
    same = [
        "grouped/split.csv",
        "grouped/training_sets.csv",
        "grouped/test_predictions.csv",
        "grouped/pll_curves.csv",
    ]
    same += ["work/grouped/sweep.csv", "label_next.csv", "suspect_labels.csv"]
    same += ["work/kept/predictions.csv", "work/kept/quality.csv"]
    flipped = rerun_with_flipped(read_table(study.images / "work/grouped/test.csv").image, *same)
    # The description has the checksum of each of the saved model's arrays.
    same.append("model/model.json")
    assert (flipped / "work/grouped/test.csv").read_text() != (
        study.images / "work/grouped/test.csv"
    ).read_text()
    for name in same:
        assert (flipped / name).read_text() == (study.images / name).read_text(), name


def test_flipping_every_label_outside_a_stage_changes_nothing_in_it(study, inputs):
    """The whole chain from spreading to the refined fit, with the draws of images held fixed."""
    work = study.images / "work"
    cohort, features = load_cohort(work / "catalogue.json"), np.load(work / "features.npy")

    def pick(labels):
        return cohort.dataset(features[cohort.photographs.position[labels.index]], labels)

    labels = pd.concat(
        read_labels(work / f"grouped/{part}.csv") for part in ("train", "unlabelled")
    )
    test = pick(read_labels(work / "grouped/test.csv"))
    initial, refined = (
        read_sets(work / f"grouped/sets/{stage}.csv")[0].index for stage in ("initial", "refined")
    )
    settings = default_config(**yaml.safe_load(inputs.config.read_text()))
    learner = FrozenLearner(settings)

    def outcome(labels):
        start, pool = learner.fit(pick(labels.loc[initial])), pick(labels)
        pool.inputs[:] = normalised(start.represent(pool.inputs))
        found = step_two(pool, labels.index.isin(initial), False, settings.spreading, 2, 0)
        with_spread = labels.fillna(found.spread.set_index("image"))
        model = learner.fit(pick(with_spread.loc[refined]), start=start)
        return model.decisions.probabilities(model.scores(test.inputs)), model.decisions.thresholds

    outside = ~labels.index.isin(refined)
    assert labels[outside].notna().any(axis=None)
    assert labels.loc[refined].isna().any(axis=None)
    probabilities, thresholds = outcome(
        labels.mask(np.broadcast_to(outside[:, None], labels.shape), 1 - labels)
    )
    workflows = read_table(study.images / "grouped/test_predictions.csv").query(
        "stage == 'refined' and run == 0"
    )
    np.testing.assert_allclose(probabilities.ravel(), workflows.probability, atol=1e-5)
    np.testing.assert_array_equal(thresholds, outcome(labels)[1])


def test_a_second_run_does_nothing(study, inputs):
    assert plan(study, inputs) == {}


@pytest.mark.parametrize(
    ("setting", "reruns", "survives"),
    [
        (
            "seed=1",
            {"split_images", "table_fold"},
            {"embed_images", "match_eyes", "prepare_images"},
        ),
        (
            "label_columns=normal,exudates",
            {"check_images", "sweep_fractions"},
            {"embed_images", "prepare_images", "table_fold"},
        ),
        (
            "spreading={alpha: 0.3}",
            {"spread_labels", "fit_with_additions"},
            {"fit_from_scratch", "sweep_fractions"},
        ),
        ("patch_head={units: 8}", {"fit_kept", "save_model"}, {"embed_finely", "fit_from_scratch"}),
        ("preparation={crop: false}", {"embed_images"}, {"table_fold"}),
    ],
)
def test_a_setting_reruns_what_depends_on_it(study, inputs, setting, reruns, survives):
    rules = set(plan(study, inputs, "--config", setting))
    assert reruns <= rules
    assert not survives & rules


@pytest.mark.parametrize(
    ("part", "first", "survives"),
    [
        ("io/framing.py", "prepare_images", "table_fold"),
        ("models/frozen.py", "sweep_fractions", "embed_images"),
        ("models/__init__.py", "sweep_fractions", "embed_images"),
        ("reap/underfit.py", "spread_labels", "fit_from_scratch"),
        ("report/heat_map_figures.py", "draw_heat_maps", "save_model"),
        ("tabular/training.py", "table_fold", "score_split"),
        ("report/image_figures.py", "score_split", "gather_stages"),
        ("report/templates/clinical.html", "write_report", "score_split"),
    ],
)
def test_editing_code_reruns_what_it_made(study, inputs, tmp_path, part, first, survives):
    path = study.folder / "src/deepreap" / part
    shutil.copy2(path, tmp_path / "original")
    try:
        path.write_text(path.read_text() + "\n# edited\n")
        # As a checkout of an older version would leave it.
        os.utime(path, (0, 0))
        rules = plan(study, inputs)
    finally:
        shutil.copy2(tmp_path / "original", path)
    assert first in rules
    assert survives not in rules


def test_every_module_is_behind_some_rule_and_none_imports_snakemake():
    rules = "".join(path.read_text() for path in (ROOT / "rules").glob("*.smk"))
    scripts = re.findall(r'rests_on\(\s*"([\w/]+)"', rules)
    assert scripts == re.findall(r'"../scripts/([\w/]+).py"', rules)
    roots, library = (ROOT / "src", ROOT / "scripts"), ROOT / "src/deepreap"
    tracked = {path for name in scripts for path in files_behind(roots[1] / f"{name}.py", roots)}
    untracked = {path for path in library.rglob("*.py") if path not in tracked}
    # These serve only the commands, the grading page and Python.
    assert {path.stem for path in untracked if path.parent.name not in ("api", "app", "cli")} == {
        *("__main__", "as_typed", "profiles", "outputs"),
        *("adapting", "screening", "dealing", "export", "learning_curve"),
        *("assessment", "differences", "comparison", "evaluation", "publication"),
    }
    for path in library.rglob("*.py"):
        assert not re.search(r"^ *(from|import) snakemake", path.read_text(), re.MULTILINE)
    for rule in rules.split("\nrule ")[1:]:
        assert all(
            f"    {key}:" in rule for key in ("log", "benchmark", "threads", "resources", "conda")
        )


@pytest.mark.slow
def test_the_paper_plans_its_whole_study(tmp_path):
    rules = planned(snakemake(tmp_path, "-n", "--configfile", ROOT / "config/paper.yaml").stdout)
    trainings = {
        "sweep_fractions": 6,
        "compare_network": 9,
        "fit_from_scratch": 20,
        "fit_kept": 1,
        "fit_with_additions": 40,
    }
    assert (trainings | {"table_fold": 10, "write_report": 1}).items() <= rules.items()


def test_own_data_for_one_study_fetches_nothing_for_the_other(tmp_path, inputs):
    rules = planned(snakemake(tmp_path, "-n", "--config", f"images={inputs.images}").stdout)
    assert "fetch_table" not in rules
    assert rules["split_images"] == 1
    rules = planned(
        snakemake(tmp_path, "-n", "--config", f"table={inputs.images}/labels.csv").stdout
    )
    assert not {"fetch_images", "fetch_weights"} & set(rules)


@pytest.mark.parametrize(
    ("setting", "sentence"),
    [("sead=1", "Did you mean `seed`?"), ("label_columns=gout", "names the column 'gout'")],
)
def test_a_mistake_is_a_sentence_in_the_terminal(tmp_path, inputs, setting, sentence):
    done = snakemake(
        tmp_path, "image_study", "--configfile", inputs.config, "--config", setting, check=False
    )
    assert done.returncode
    assert sentence in done.stdout
    assert "Traceback" not in done.stdout
    assert not (tmp_path / "results/images/work/files.csv").exists()
