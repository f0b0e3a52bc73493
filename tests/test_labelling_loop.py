"""From a folder with no labels, through a graded batch, to the next batch."""

import shutil

import numpy as np
import openpyxl
import pandas as pd
from conftest import default_config, snakemake

from deepreap.cohort.graded_batches import add_graded
from deepreap.cohort.label_sheet import unlabelled
from deepreap.io.files import read_table
from deepreap.labelling.batches import export_batch


def fill_in(batch, answer):
    book = openpyxl.load_workbook(batch / "labels.xlsx")
    names = []
    for _, image, cell, *_ in book["labels"].iter_rows(min_row=2):
        assert cell.value is None
        cell.value = answer(image.value)
        names.append(image.value)
    book.save(batch / "labels.xlsx")
    return names


def test_two_rounds(study, inputs, tmp_path):
    images = shutil.copytree(
        inputs.images, tmp_path / "images", ignore=shutil.ignore_patterns("labels.csv")
    )
    arguments = [
        "label_plan",
        "--configfile",
        inputs.config,
        "--config",
        f"images={images}",
        "labelling={batch_size: 30}",
    ]
    results, batch = tmp_path / "results/images", tmp_path / "results/labelling/batch_001"
    snakemake(tmp_path, *arguments)
    assert "Nothing to be done" in snakemake(tmp_path, "-n", *arguments).stdout
    chosen = read_table(results / "label_next.csv").image[:24].tolist()
    names = fill_in(batch, lambda name: "normal" if int(name[10:14]) % 2 else "DR; edema")
    assert len(names) == 30
    assert [name for name in names if name in chosen] != chosen
    assert (batch / f"images/0001_{names[0]}").read_bytes() == (images / names[0]).read_bytes()

    graded = (batch / "labels.xlsx").read_bytes()
    (images / "synthetic_new.jpg").write_bytes((images / names[0]).read_bytes() + b"\0")
    assert "1 of 106 images need the backbone" in snakemake(tmp_path, *arguments).stdout
    parts = read_table(results / "grouped/split.csv").set_index("image").part
    assert set(parts.index[parts == "train"]) == set(chosen)
    assert set(parts.index[parts == "test"]) == set(names) - set(chosen)
    assert (batch / "labels.xlsx").read_bytes() == graded
    second = pd.read_excel(batch.with_name("batch_002") / "labels.xlsx")
    assert list(second) == ["picture", "image", "DR", "edema", "normal", "notes"]
    assert not set(second.image) & set(names)


def test_a_name_is_no_formula_and_a_contradiction_is_a_problem(tmp_path):
    files = ["=1+1.jpg", "b.jpg", "c.jpg"]
    for name in files:
        (tmp_path / name).touch()
    table = pd.DataFrame({"source": [tmp_path / name for name in files], "digest": files}, files)
    batch = export_batch(tmp_path, table, ["=DR"], "label_plan", np.random.default_rng(0))
    cells = [
        cell for row in openpyxl.load_workbook(batch / "labels.xlsx")["labels"] for cell in row
    ]
    assert "f" not in {cell.data_type for cell in cells}
    fill_in(batch, {"=1+1.jpg": 1, "b.jpg": 0, "c.jpg": "Ungradable"}.get)
    reading = unlabelled(files, default_config(label_columns="=DR"))
    reading.labels.loc["b.jpg"] = 1
    add_graded(reading, [batch / "labels.xlsx"])
    assert reading.labels["=DR"]["=1+1.jpg"] == 1
    assert reading.photographs.ungradable.tolist() == [False, False, True]
    assert [(each["kind"], each["file"]) for each in reading.problems] == [("conflicting", "b.jpg")]
