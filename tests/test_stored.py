"""What users stored with a release still opens, whole. See stored/README.md."""

import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest
from conftest import ROOT, finished

import deepreap
from deepreap.cohort.store import Store

STORED = ROOT / "tests/stored"


@pytest.mark.parametrize(
    ("model", "scored"),
    [("frozen_model", "images"), ("finetune_model", "images"), ("table_model", "table.csv")],
)
def test_a_model_gives_the_probabilities_that_it_gave(inputs, tmp_path, model, scored):
    options = ["--out", tmp_path, "--cache-dir", inputs.cache, "--weights-dir", inputs.weights]
    finished(
        [sys.executable, "-m", "deepreap", "predict", STORED / model, STORED / scored, *options]
    )
    pd.testing.assert_frame_equal(
        pd.read_csv(tmp_path / "predictions.csv"),
        pd.read_csv(STORED / f"expected/{model}.csv"),
        atol=1e-4,
    )


def test_a_labelling_folder_gives_the_labels_and_parts_that_it_gave(tmp_path):
    labelling = {"folder": shutil.copytree(STORED / "labelling", tmp_path / "labelling")}
    cohort = deepreap.read_cohort(
        STORED / "images",
        label_columns="exudates,haemorrhage",
        labelling=labelling,
        cache_dir=tmp_path,
    )
    expected = pd.read_csv(STORED / "expected/labels.csv", index_col="image")
    pd.testing.assert_frame_equal(cohort.labels, expected, check_index_type=False)
    parts = pd.read_csv(STORED / "expected/split.csv").groupby("part").image.agg(list)
    train, test = cohort.split(test_fraction=0.9)
    assert list(train.labelled.index) == parts["train"]
    assert list(test.labelled.index) == parts["test"]
    # Its files stay as they are, and the store gains a copy of the graded batch.
    for path in filter(Path.is_file, (STORED / "labelling").rglob("*")):
        assert (tmp_path / path.relative_to(STORED)).read_bytes() == path.read_bytes()
    copied = {
        each.image: each.said for each in Store(tmp_path / "labelling").answers() if each.said
    }
    assert (
        copied == cohort.values.dropna(how="all").T.apply(lambda own: dict(own.dropna())).to_dict()
    )
