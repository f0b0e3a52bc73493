"""From a folder with no labels, through a graded batch, to the next batch."""

import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from conftest import default_config, shown, snakemake

from deepreap.cache import file_digest
from deepreap.cohort.batch_folders import default_folder, filled_sheets, labelling_folder
from deepreap.cohort.reading.drafting import read_draft
from deepreap.cohort.store import Store
from deepreap.cohort.targets import Grade, Targets
from deepreap.errors import UserError
from deepreap.io.files import read_table
from deepreap.io.listing import list_pictures
from deepreap.labelling.batches import export_batch


def fill_in(batch, answer, name="labels.xlsx"):
    book = openpyxl.load_workbook(batch / "labels.xlsx")
    names = []
    for _, image, cell, *_ in book["labels"].iter_rows(min_row=2):
        assert cell.value is None
        cell.value = answer(image.value)
        names.append(image.value)
    book.save(batch / name)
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
    results, batch = tmp_path / "results/images", tmp_path / "labelling/batch_001"
    snakemake(tmp_path, *arguments)
    assert "Nothing to be done" in snakemake(tmp_path, "-n", *arguments).stdout
    chosen = read_table(results / "label_next.csv").image[:24].tolist()
    names = fill_in(batch, lambda name: "normal" if int(name[10:14]) % 2 else "DR; edema")
    assert len(names) == 30
    assert [name for name in names if name in chosen] != chosen
    assert (batch / f"images/0001_{names[0]}").read_bytes() == (images / names[0]).read_bytes()

    graded = (batch / "labels.xlsx").read_bytes()
    shutil.rmtree(tmp_path / "results")
    (images / "synthetic_new.jpg").write_bytes((images / names[0]).read_bytes() + b"\0")
    assert "1 of 106 images need the backbone" in snakemake(tmp_path, *arguments).stdout
    parts = read_table(results / "grouped/split.csv").set_index("image").part
    assert set(parts.index[parts == "train"]) == set(chosen)
    assert set(parts.index[parts == "test"]) == set(names) - set(chosen)
    assert (batch / "labels.xlsx").read_bytes() == graded
    second = pd.read_excel(batch.with_name("batch_002") / "labels.xlsx", engine="openpyxl")
    assert list(second) == ["picture", "image", "DR", "edema", "normal", "notes"]
    assert not set(second.image) & set(names)


FILES = ["=1+1.jpg", "b.jpg", "c.jpg"]


@pytest.fixture
def export(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("images").mkdir()
    paths = [Path("images", name) for name in FILES]
    for path in paths:
        path.write_text(f"the bytes of {path.name}")
    table = pd.DataFrame({"source": paths, "digest": map(file_digest, paths)}, FILES)
    return lambda targets: export_batch(
        Path("graded"), table, targets, "label_plan", np.random.default_rng(0)
    )


def read_back(**settings):
    return read_draft(
        list_pictures(Path("images")),
        default_config(**settings),
        filled_sheets(Path("graded")),
        Store("graded"),
    )


def test_a_name_is_no_formula_and_a_contradiction_is_a_problem(export):
    batch = export(Targets.findings(["=DR"]))
    cells = [
        cell for row in openpyxl.load_workbook(batch / "labels.xlsx")["labels"] for cell in row
    ]
    assert "f" not in {cell.data_type for cell in cells}
    fill_in(batch, {"=1+1.jpg": 1, "b.jpg": 0, "c.jpg": "Ungradable"}.get)
    Path("images/labels.csv").write_text("image,=DR\nb.jpg,1")
    draft = read_back()
    assert draft.cohort.labels["=DR"]["=1+1.jpg"] == 1
    assert draft.cohort.photographs.ungradable.tolist() == [False, False, True]
    assert [(each.kind, each.image) for each in draft.problems] == [("conflicting", "b.jpg")]


def test_gradings_follow_the_bytes_and_a_sheet_may_come_back_renamed(export):
    batch = export(Targets([Grade("DR", tuple("01234"))]))
    assert filled_sheets(Path("graded")) == []
    fill_in(batch, {"=1+1.jpg": 0, "b.jpg": 2, "c.jpg": 4}.get, "labels (1).xlsx")
    assert shown(read_back(grade_columns="DR").cohort.values.DR) == "0 2 4"
    Path("images/b.jpg").rename("images/moved.jpg")
    Path("images/b.jpg").write_text("another photograph")
    Path("images/c.jpg").write_text("and another")
    values = read_back(grade_columns="DR").cohort.values.DR.dropna()
    assert values.to_dict() == {"=1+1.jpg": "0", "moved.jpg": "2"}
    (batch / "labels (1).xlsx").rename("graded/labels (1).xlsx")
    with pytest.raises(UserError, match="Move it into the folder of its batch"):
        read_back()


def test_two_sheets_of_a_batch_are_two_graders(export):
    batch = export(Targets([Grade("DR", tuple("01234"))]))
    fill_in(batch, {"=1+1.jpg": 0, "b.jpg": 2, "c.jpg": 4}.get, "A.xlsx")
    fill_in(batch, {"=1+1.jpg": 0, "b.jpg": 3}.get, "B.xlsx")
    draft = read_back(grade_columns="DR")
    assert (draft.problems, shown(draft.cohort.values.DR)) == ([], "0 . 4")


def test_the_store_follows_a_batch_and_stands_in_for_a_lost_sheet(export):
    batch, store = export(Targets.findings(["DR"])), Store("graded")
    stamp = store.read().stamp()
    for answers, expected, rows in (
        ({"=1+1.jpg": 0, "b.jpg": 1, "c.jpg": 1}, "0 1 1", 3),
        ({"=1+1.jpg": 0, "b.jpg": 1, "c.jpg": 1}, "0 1 1", 3),
        # A correction withdraws one row and adds one, and an emptied cell only withdraws.
        ({"=1+1.jpg": 1, "b.jpg": 1}, "1 1 .", 6),
    ):
        fill_in(batch, answers.get, "back.xlsx")
        assert shown(read_back(label_columns="DR").cohort.values.DR) == expected
        assert len(store.answers()) == rows
    shutil.rmtree(batch)
    assert shown(read_back(label_columns="DR").cohort.values.DR) == "1 1 ."
    assert store.read().stamp() == stamp
    assert export(Targets.findings(["DR"])).name == "batch_002"


def test_gradings_inside_the_results_are_carried_over(tmp_path):
    (old := tmp_path / "results/labelling").mkdir(parents=True)
    (old / "ledger_seed_0.csv").write_text("kept")
    assert labelling_folder(tmp_path / "results", may_move=False) == old
    for _ in range(2):
        assert labelling_folder(tmp_path / "results", may_move=True) == tmp_path / "labelling"
    assert (old / "ledger_seed_0.csv").exists()
    shutil.rmtree(tmp_path / "results")
    assert (tmp_path / "labelling/ledger_seed_0.csv").read_text() == "kept"
    assert default_folder(tmp_path / "other") != default_folder(tmp_path / "results")
