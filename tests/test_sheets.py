"""Label sheets as people save them."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from conftest import default_config
from hypothesis import given
from hypothesis import strategies as st

from deepreap.cohort.image_names import ImageNames
from deepreap.cohort.label_sheet import read_label_sheet
from deepreap.errors import UserError
from deepreap.io import sheets
from deepreap.io.files import read_table, write_table

FILES = ["a1.jpg", "b2.jpg", "sub/c3.png", "d4.jpg"]
CLEAN = "image,DR,glaucoma,age\na1.jpg,1,0,61\nb2.jpg,0,,47\nc3.png,1,1,70\n"
LABELS = [[1, 0], [0, np.nan], [1, 1], [np.nan, np.nan]]
CONFIG = default_config()


@pytest.fixture
def read(tmp_path):
    def read(text, files=FILES, **settings):
        (tmp_path / "s.csv").write_bytes(text.encode())
        return read_label_sheet(tmp_path / "s.csv", files, CONFIG.changed(settings))

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.upper(),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\n,,,\n\n"),
        "Clinic export, June\n\n" + CLEAN,
        "Clinic export,,,\n" + CLEAN,
        "2024\n" + CLEAN,
        CLEAN.replace(",1", ",Yes").replace(",0", ",no"),
        CLEAN.replace(",1", ",TRUE").replace(",0", ",False"),
        CLEAN.replace(",1", ",1.0").replace(",,", ",NA,"),
        CLEAN.replace(".jpg", "").replace(".png", ""),
        CLEAN.replace("c3", "C:\\photos\\sub\\c3"),
        CLEAN + CLEAN,
        CLEAN + "Total,2,1,178\n",
    ],
)
def test_each_form_gives_the_clean_result(read, text):
    reading = read(text)
    np.testing.assert_array_equal(reading.labels, LABELS)
    assert [name.lower() for name in reading.labels] == ["dr", "glaucoma"]
    assert reading.problems == []


def test_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["Title"],
        [],
        ["id", "DR", "glaucoma"],
        [1, True, 0],
        [2, False, None],
        [3, 1.0, 1],
    ):
        book.active.append(row)
    book.create_sheet("notes").append(["graded in June"])
    book.save(tmp_path / "s.xlsx")
    files = ["001.jpg", "002.jpg", "003.jpg", "004.jpg"]
    np.testing.assert_array_equal(
        read_label_sheet(tmp_path / "s.xlsx", files, CONFIG).labels, LABELS
    )
    book.copy_worksheet(book.active)
    book.save(tmp_path / "s.xlsx")
    with pytest.raises(UserError, match="`worksheet`"):
        read_label_sheet(tmp_path / "s.xlsx", files, CONFIG)


def test_a_column_of_names(read):
    labels = read("image,diagnosis\na1,DR\nb2,\nc3,dr; Glaucoma\nd4,\"['DR']\"\n").labels
    assert list(labels) == ["DR", "Glaucoma"]
    np.testing.assert_array_equal(labels, [[1, 0], [np.nan, np.nan], [1, 1], [1, 0]])


def test_a_grade_needs_a_rule(read):
    text = "image,DR_ICDR\na1,0\nb2,2\nc3,Ungradable\nd4,\n"
    with pytest.raises(UserError, match="DR_ICDR >= 2"):
        read(text)
    reading = read(text, label_columns={"referable": "dr_icdr >= 2"})
    np.testing.assert_array_equal(reading.labels["referable"], [0, 1, np.nan, np.nan])
    assert reading.photographs.ungradable.tolist() == [False, False, True, False]


def test_a_row_for_each_patient(read):
    reading = read("patient id,Left,Right,DR\np1,a1,b2,1\nP2,c3,gone,0\np2,d4,,0\n")
    assert reading.labels.DR.tolist() == [1, 1, 0, 0]
    assert reading.photographs.patient.tolist() == ["p1", "p1", "P2", "P2"]
    assert [problem["kind"] for problem in reading.problems] == ["no fellow eye"]


def test_each_eye_takes_its_own_column(read):
    text = "Left image,Right image,DR_left,DR_right,Left eye diagnosis,Right eye diagnosis\n"
    reading = read(text + "a1,b2,1,0,x,y\nc3,d4,,ungradable,y,\n", label_columns="DR,diagnosis")
    np.testing.assert_array_equal(
        reading.labels, [[1, 1, 0], [0, 0, 1], [np.nan, 0, 1], [np.nan] * 3]
    )
    assert reading.photographs.ungradable.tolist() == [False, False, False, True]
    assert reading.photographs.row.tolist() == [2, 2, 3, 3]


@pytest.mark.parametrize(
    ("header", "labels"), [("", []), (",labels", []), (",DR,AMD", ["DR", "AMD"])]
)
def test_a_sheet_with_no_labels_yet(read, header, labels):
    reading = read(f"image,patient{header}\na1,7\nb2,7\n")
    assert list(reading.labels) == labels
    assert reading.labels.dropna(how="all").empty
    assert reading.photographs.patient.count() == 2


def test_patients_from_file_names_include_the_unlabelled(read):
    files = ["17_left.jpg", "17_right.jpg", "18-OD_2.png", "fundus_rgb.jpg"]
    patients = read("image,DR\n17_left,1\n", files).photographs.patient_in_name
    assert patients.fillna("").tolist() == ["17", "17", "18", ""]


def test_a_summary_column_is_pointed_out_and_normal_is_kept(read):
    text = "image,Risk,a,b,normal,sex\na1,1,1,0,0,1\nb2,1,0,1,0,0\nc3,0,0,0,1,1\n"
    reading = read(text)
    assert list(reading.labels) == ["a", "b", "normal"]
    assert "sums up" in reading.columns["Risk"]
    assert "Risk" in read(text, label_columns="Risk,a,b").labels


def test_every_problem_is_listed(read):
    problems = read(CLEAN + "a1.jpg,0,0,61\nx.jpg,1,1,3\ny.jpg,1,1,4\n").problems
    assert sorted(problem["kind"] for problem in problems) == ["conflicting", "missing", "missing"]
    assert "rows [2, 5]" in problems[-1]["text"]


@pytest.mark.parametrize(
    ("text", "settings", "cause"),
    [
        ("", {}, "empty"),
        ("image,DR\n", {}, "no rows"),
        ("image,DR\nq,1\n", {}, "names any of the image files"),
        ("image,DR,DR\na1,1,0\n", {}, "more than once"),
        ("one,two,DR\na1,b2,1\nc3,d4,0\n", {}, "`image_column`"),
        ("image,DR,labels\na1,1,x\nb2,0,z\n", {}, "`label_columns`"),
        (CLEAN, {"label_columns": "AMD"}, "'AMD'"),
        (CLEAN, {"split_column": "age"}, "not train or test"),
        (CLEAN + "d4.jpg,maybe,0,1\n", {}, "row 5: 'maybe'"),
        (CLEAN + "d4.jpg,maybe,0,1\n", {"label_columns": "DR"}, "row 5: 'maybe'"),
        (CLEAN + 'd4.jpg,"1,0,1\ne5.jpg,1,0,1\n', {}, "can't be read"),
        (CLEAN + "d4.jpg,1,0,61,5\n", {}, "row 5 has more cells"),
    ],
)
def test_a_doubt_names_its_cause(read, text, settings, cause):
    with pytest.raises(UserError, match=cause):
        read(text, **settings)


def test_other_encodings_and_too_many_rows_are_refused(tmp_path, monkeypatch):
    (tmp_path / "s.csv").write_text(CLEAN, encoding="utf-16")
    with pytest.raises(UserError, match="UTF-8"):
        sheets.read_cells(tmp_path / "s.csv")
    (tmp_path / "s.csv").write_text(CLEAN)
    monkeypatch.setattr(sheets, "MAX_SHEET_ROWS", 3)
    with pytest.raises(UserError, match="limit of 3 rows"):
        sheets.read_cells(tmp_path / "s.csv")


def test_a_name_never_takes_another_folders_file():
    names = ImageNames(["a/1.jpg", "b/2.jpg", "a/2.jpg"])
    assert names.matches("b/1.jpg") == []
    assert names.matches("elsewhere/1.JPG") == ["a/1.jpg"]
    assert len(names.matches("2")) == 2


@given(st.lists(st.text("=+-@'a07,\" NA", min_size=1), min_size=1))
def test_text_stays_text_and_comes_back(tmp_path_factory, names):
    path = tmp_path_factory.getbasetemp() / "text.csv"
    write_table(pd.DataFrame({"image": names, "=x": -1.5}), path)
    raw = pd.read_csv(path, dtype=str, keep_default_na=False)
    assert not any(cell.startswith(tuple("=+-@")) for cell in [*raw.image, *raw.columns])
    assert read_table(path).to_dict("list") == {"image": names, "=x": [-1.5] * len(names)}
