"""Label sheets as people save them."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from conftest import shown
from hypothesis import given
from hypothesis import strategies as st

from deepreap.cohort.reading.image_names import ImageNames
from deepreap.cohort.targets import Grade, Targets
from deepreap.errors import UserError
from deepreap.io import sheets
from deepreap.io.files import read_table, write_table

CLEAN = "image,DR,glaucoma,age\na1.jpg,1,0,61\nb2.jpg,0,,47\nc3.png,1,1,70\n"
LABELS = [[1, 0], [0, np.nan], [1, 1], [np.nan, np.nan]]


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
        CLEAN.replace("age\n", "age\nTên tệp,Võng mạc,Tăng nhãn áp,Tuổi\n"),
        CLEAN.replace(",1", ",+").replace(",0", ",-"),
        CLEAN.replace(",,", ",unsure,"),
        CLEAN + "Total,2,1,178\n",
    ],
)
def test_each_form_gives_the_clean_result(read, text):
    reading = read(text)
    np.testing.assert_array_equal(reading.cohort.labels, LABELS)
    assert [name.lower() for name in reading.cohort.labels] == ["dr", "glaucoma"]
    assert reading.problems == []


def workbook(rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save("s.xlsx")
    return book


def test_workbook(read):
    rows = [["Title"], [], ["id", "DR", "glaucoma"], [1, True, 0], [2, False, None], [3, 1.0, 1]]
    book = workbook(rows, ["A1:C1"])
    book.create_sheet("notes").append(["graded in June"])
    book.save("s.xlsx")
    files = ["001.jpg", "002.jpg", "003.jpg", "004.jpg"]
    np.testing.assert_array_equal(read(files=files, labels="s.xlsx").cohort.labels, LABELS)
    book.copy_worksheet(book.active)
    book.save("s.xlsx")
    with pytest.raises(UserError, match="`worksheet`"):
        read(files=files, labels="s.xlsx")


def test_merged_cells_under_two_header_rows(read):
    rows = [["patient", "Left eye", None, "Right eye", None], [None, "file", "DR", "file", "DR"]]
    rows += [["p", "a1", 1, "b2", 0], [None, "c3", 0, "d4", 0]]
    workbook(rows, ["A1:A2", "B1:C1", "D1:E1", "A3:A4"])
    cohort = read(labels="s.xlsx").cohort
    assert (shown(cohort.values.DR), shown(cohort.photographs.patient)) == ("1 0 0 0", "p p p p")


def test_a_formula_without_a_value_is_explained_but_not_in_a_total(read):
    workbook([["image", "DR"], ["a1", 1], ["b2", 0], ["Total", "=SUM(B2:B3)"]])
    assert shown(read(labels="s.xlsx").cohort.values.DR) == "1 0 . ."
    workbook([["image", "grade", "DR"], ["a1", 3, "=IF(B2>1,1,0)"], ["b2", 0, "=IF(B3>1,1,0)"]])
    with pytest.raises(UserError, match="row 2: a formula has no value"):
        read(labels="s.xlsx")


def test_a_workbook_with_long_ids_or_a_far_cell_or_damage_is_refused(read, tmp_path):
    book = workbook([["image", "patient", "DR"], ["a1", 1234567890123456789, 1], ["b2", 7, 0]])
    with pytest.raises(UserError, match="rounded"):
        read(labels="s.xlsx")
    book.active["XFD1000000"] = 1
    book.save("s.xlsx")
    with pytest.raises(UserError, match="limit"):
        read(labels="s.xlsx")
    whole = (tmp_path / "s.xlsx").read_bytes()
    for content in (b"", whole[:2000], whole[:2000] + bytes(400) + whole[2400:]):
        (tmp_path / "s.xlsx").write_bytes(content)
        with pytest.raises(UserError, match="damaged"):
            read(labels="s.xlsx")


def test_a_column_of_names(read):
    labels = read("image,diagnosis\na1,DR\nb2,\nc3,dr; Glaucoma\nd4,\"['DR']\"\n").cohort.labels
    assert list(labels) == ["DR", "Glaucoma"]
    np.testing.assert_array_equal(labels, [[1, 0], [np.nan, np.nan], [1, 1], [1, 0]])


def test_a_grade_as_it_is_and_by_a_rule(read):
    text = "image,DR_ICDR\na1,0\nb2,2\nc3,Ungradable\nd4,\n"
    assert read(text).cohort.targets == (Grade("DR_ICDR", ("0", "1", "2")),)
    cohort = read(text, label_columns={"referable": "dr_icdr >= 2"}).cohort
    np.testing.assert_array_equal(cohort.labels["referable"], [0, 1, np.nan, np.nan])
    assert cohort.photographs.ungradable.tolist() == [False, False, True, False]


def test_a_row_for_each_patient(read):
    reading = read("patient id,Left,Right,DR\np1,a1,b2,1\nP2,c3,gone,0\np2,d4,,0\n")
    assert reading.cohort.labels.DR.tolist() == [1, 1, 0, 0]
    assert reading.cohort.photographs.patient.tolist() == ["p1", "p1", "P2", "P2"]
    assert [problem.kind for problem in reading.problems] == ["no fellow eye"]


def test_each_eye_takes_its_own_column(read):
    text = "Left image,Right image,DR_left,DR_right,Left eye diagnosis,Right eye diagnosis\n"
    reading = read(text + "a1,b2,1,0,x,y\nc3,d4,,ungradable,y,\n", label_columns="DR,diagnosis")
    np.testing.assert_array_equal(
        reading.cohort.labels, [[1, 1, 0], [0, 0, 1], [np.nan, 0, 1], [np.nan] * 3]
    )
    assert reading.cohort.photographs.ungradable.tolist() == [False, False, False, True]
    assert pd.factorize(reading.cohort.photographs.patient)[0].tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("header", "labels"), [("", []), (",labels", []), (",DR,AMD", ["DR", "AMD"])]
)
def test_a_sheet_with_no_labels_yet(read, header, labels):
    reading = read(f"image,patient{header}\na1,7\nb2,7\n")
    assert list(reading.cohort.labels) == labels
    assert reading.cohort.labels.dropna(how="all").empty
    assert reading.cohort.photographs.patient.count() == 2


def test_patients_from_file_names_include_the_unlabelled(read):
    files = ["17_left.jpg", "17_right.jpg", "18-OD_2.png", "fundus_rgb.jpg"]
    patients = read("image,DR\n17_left,1\n", files).cohort.photographs.patient_in_name
    assert patients.fillna("").tolist() == ["17", "17", "18", ""]


def test_a_summary_column_is_pointed_out_and_normal_is_kept(read):
    text = "image,Risk,a,b,normal,sex\na1,1,1,0,0,1\nb2,1,0,1,0,0\nc3,0,0,0,1,1\n"
    reading = read(text)
    assert list(reading.cohort.labels) == ["a", "b", "normal"]
    assert "sums up" in reading.roles["Risk"]
    assert "Risk" in read(text, label_columns="Risk,a,b").cohort.labels


def test_every_problem_is_listed(read):
    problems = read(CLEAN + "a1.jpg,0,0,61\nx.jpg,1,1,3\ny.jpg,1,1,4\n").problems
    assert sorted(problem.kind for problem in problems) == ["conflicting", "missing", "missing"]
    assert "rows 2, 5" in problems[-1].text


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


@pytest.mark.parametrize(("scale", "referred"), [({}, "234"), ({"refer_from": 3}, "34")])
def test_a_grade_is_referred_from_moderate_unless_it_says_otherwise(read, scale, referred):
    sheet = "image,dr\na1,0\nb2,4\nc3,2\nd4,1\n"
    targets = read(sheet, grade_columns={"dr": scale}).cohort.targets
    assert [
        value for value, each in zip("01234", targets.referable(), strict=True) if each
    ] == list(referred)
    assert Targets.from_records(targets.records()) == targets
    with pytest.raises(UserError, match="`refer_from` of 'dr' must be one of"):
        read(sheet, grade_columns={"dr": {"refer_from": 0}})
