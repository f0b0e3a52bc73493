"""What users stored with a release still opens, whole. See stored/README.md."""

import shutil
import sys

import pandas as pd
import pytest
from conftest import ROOT, finished, snakemake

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


def test_a_labelling_folder_gives_the_labels_and_parts_that_it_gave(inputs, tmp_path):
    shutil.copytree(STORED / "labelling", tmp_path / "results/labelling")
    settings = [f"images={STORED / 'images'}", f"cache_dir={inputs.cache}"]
    settings += ["label_columns=exudates,haemorrhage"]
    snakemake(tmp_path, "results/images/grouped/split.csv", "--config", *settings)
    for found, expected in (("work/labels.csv", "labels.csv"), ("grouped/split.csv", "split.csv")):
        pd.testing.assert_frame_equal(
            pd.read_csv(tmp_path / "results/images" / found),
            pd.read_csv(STORED / "expected" / expected),
        )
