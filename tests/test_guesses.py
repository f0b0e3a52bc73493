"""A guess stands only if the cells bear it out. A doubt stops, with a setting that ends it."""

import re

import numpy as np
import pytest
import yaml
from conftest import shown

from deepreap.cohort.describing import describe_draft
from deepreap.errors import UserError

FILES = [f"f{n}.jpg" for n in range(10)]
HALF = "0 1 0 1 0 1 0 1 0 1"


def sheet(columns):
    """Each column is ten cells between spaces, with a dot for an empty one."""
    cells = {"file": FILES} | {name: text.split(" ") for name, text in columns.items()}
    rows = [list(cells), *zip(*cells.values(), strict=True)]
    return "\n".join(",".join("" if cell == "." else cell for cell in row) for row in rows)


def remedies(error):
    """The settings that a message offers for pasting."""
    return [
        yaml.safe_load(line) for line in re.findall(r"^    (\w+: .*)", str(error), re.MULTILINE)
    ]


@pytest.mark.parametrize(
    ("columns", "settings", "remedy", "expected"),
    [
        ({"DR": "1 . 1 . 1 . 1 . 1 ."}, {}, "blank_means_absent", "1 0 1 0 1 0 1 0 1 0"),
        ({"labels": "a . b . a . b . a ."}, {}, "blank_means_absent", "1 0 0 0 1 0 0 0 1 0"),
        (
            {"g": "0 1 2 3 4 7 8 9 0 1"},
            {"label_columns": "g >= 2"},
            "unknown_codes",
            "0 0 1 1 1 . . . 0 0",
        ),
        ({"DR": "x . x . x . x . x ."}, {}, "blank_means_absent", "1 0 1 0 1 0 1 0 1 0"),
        ({"DR": "1 0 -1 0 1 0 1 0 -1 0"}, {}, "unknown_codes", "1 0 . 0 1 0 1 0 . 0"),
        (
            {"DR": "1 0 9 0 1 0 1 0 9 0"},
            {"label_columns": "DR"},
            "unknown_codes",
            "1 0 . 0 1 0 1 0 . 0",
        ),
        ({"grade": "0 1 2 3 4 5 0 1 2 5"}, {}, "unknown_codes", "0 1 2 3 4 . 0 1 2 ."),
        (
            {"g": "0 1 2 3 4 5 0 1 2 5"},
            {"label_columns": "g >= 2"},
            "unknown_codes",
            "0 0 1 1 1 . 0 0 1 .",
        ),
        ({"haze": "0 1 2 0 1 2 0 1 2 0"}, {}, "grade_columns", "0 1 2 0 1 2 0 1 2 0"),
        ({"kind": "a b c a b c a b c a"}, {}, "class_column", "a b c a b c a b c a"),
        ({"DR": HALF, "BN": "k k l l m m n n o o"}, {}, "group_column", HALF),
        (
            {"DR": HALF, "pid": "1 1 2 2 3 3 4 4 5 5", "mrn": "1 2 2 3 3 4 4 5 5 6"},
            {},
            "group_column",
            HALF,
        ),
        (
            {"dr_level": "0 0 2 2 1 1 0 0 3 3", "patient_dr_level": "2 2 2 2 1 1 1 1 3 3"},
            {},
            "grade_columns",
            "0 0 2 2 1 1 0 0 3 3",
        ),
    ],
)
def test_a_doubt_stops_and_its_setting_ends_it(read, columns, settings, remedy, expected):
    with pytest.raises(UserError) as stop:
        read(sheet(columns), FILES, **settings)
    pasted = next(each for each in remedies(stop.value) if remedy in each)
    assert (
        shown(read(sheet(columns), FILES, **settings | pasted).cohort.values.iloc[:, 0]) == expected
    )


@pytest.mark.parametrize(
    ("columns", "settings", "cause"),
    [
        ({"DR": HALF, "patient_id": " ".join(["1.20E+11"] * 10)}, {}, "rounded"),
        ({"g": "0 1 2 0 1 2 0 1 2 0"}, {"label_columns": "g >= 3"}, "no row meets"),
        ({"g": "0 1 2 0 1 2 0 1 2 0"}, {"label_columns": "g == 1 or 2"}, "holds numbers"),
        ({"g": "0 1 2 0 1 2 0 1 2 0"}, {"label_columns": "g >= 1 and g < 2"}, "needs one number"),
        ({"g": "a b c a b c a b c a"}, {"grade_columns": "g"}, "order"),
        ({"DR": HALF, "pid": " ".join(["120000000000", "121000000000"] * 5)}, {}, "rounded"),
        ({"DR": HALF, "AMD": "0 1 0.5 0 1 0.5 0 1 0 1"}, {}, "'AMD' holds"),
        ({"g": "a b c a b c a b c a"}, {"label_columns": "g == a|bb"}, "holds 'bb'"),
        ({"grade": "0 1 2 0 1 2 0 1 2 two"}, {}, "row 11: 'two'"),
        ({"labels": "a b a b #REF! b a b a b"}, {}, "row 6: '#REF!'"),
        (
            {"g": "a b c a b c a b c a"},
            {"grade_columns": {"g": {"order": ["a", "b"]}}},
            "'c' is not one of",
        ),
        ({"DR": HALF, "gradable": "1 1 1 1 1 1 1 1 1 partly"}, {}, "'partly'"),
        ({"DR_left": HALF, "DR_right": "1 1 1 1 1 0 0 0 0 0"}, {}, "`eye_column`"),
    ],
)
def test_what_no_guess_can_mend_names_its_cause(read, columns, settings, cause):
    with pytest.raises(UserError, match=cause):
        read(sheet(columns), FILES, **settings)


@pytest.mark.parametrize(
    "header", ["Patient #", "PatientID", "pt no.", "MRN", "patient_name", "ID"]
)
def test_patients_under_many_names_and_in_many_spellings(read, header):
    cohort = read(sheet({header: "1 001 2.0 2 p3 P03 #4 4 5 05"}), FILES).cohort
    assert shown(cohort.photographs.patient) == "1 1 2 2 p3 p3 #4 #4 5 5"
    assert not cohort.targets


def test_a_row_without_its_patient_is_a_problem(read):
    problems = read(sheet({"DR": HALF, "patient": "1 . 2 2 3 3 4 4 5 5"}), FILES).problems
    assert [(each.kind, each.image) for each in problems] == [("without a patient", "f1.jpg")]


def test_a_measure_that_repeats_by_chance_is_not_taken_for_patients(read):
    heights = np.random.default_rng(0).normal(170, 9, 200).round()
    text = "file,DR,height\n" + "\n".join(
        f"{n}.jpg,{n % 2},{each}" for n, each in enumerate(heights)
    )
    assert read(text, [f"{n}.jpg" for n in range(200)]).roles["height"] == "not used"


def test_no_patients_is_said_plainly(read):
    assert "No patients are known" in describe_draft(read(sheet({"DR": HALF}), FILES))


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("adjudicated_gradable", "0 0 1 1 1 1 1 1 1 1"),
        ("Gradability", "ungradable Ungradable " + " ".join(["gradable"] * 8)),
        ("not gradable", "yes yes no no no no no no no ."),
        ("image quality", "ungradable ungradable " + " ".join(["good"] * 8)),
    ],
)
def test_ungradable_marks_are_no_label(read, header, cells):
    cohort = read(sheet({"DR": HALF, header: cells}), FILES).cohort
    assert cohort.targets.names == ["DR"]
    assert cohort.photographs.ungradable.tolist() == [True] * 2 + [False] * 8


def test_quality_and_bookkeeping_are_no_labels_and_are_pointed_out(read):
    draft = read(
        sheet({"DR": HALF, "Overall quality": HALF, "annotator": " ".join("1" * 10)}), FILES
    )
    assert draft.cohort.targets.names == ["DR"]
    assert "`quality_column`" in draft.roles["Overall quality"]


def test_rules_with_several_values_and_codes_for_ungradable(read):
    text, settings = (
        sheet({"g": "0 1 2 3 4 5 0 1 2 5"}),
        {"grade_columns": {"g": {"ungradable": 5}}},
    )
    cohort = read(text, FILES, label_columns={"refer": "g == 2|3|4"}, **settings).cohort
    assert shown(cohort.values.refer) == "0 0 1 1 1 . 0 0 1 ."
    assert cohort.targets[0].values == tuple("01234")
    assert cohort.photographs.ungradable.sum() == 2


@pytest.mark.parametrize(
    ("cells", "order"),
    [
        ("Severe none mild None PDR", ("none", "mild", "Severe", "PDR")),
        ("R2 R0 R1 R0 r1", ("R0", "R1", "R2")),
    ],
)
def test_grades_in_words_find_their_order(read, cells, order):
    assert read(sheet({"DR grade": f"{cells} {cells}"}), FILES).cohort.targets[0].values == order


def test_the_graders_majority_stands(read):
    text = "image,reader,DR\na1,x,1\na1,y,1\na1,z,0\nb2,x,1\nb2,y,0\nc3,x,0\nd4,x,ungradable\n"
    assert len(read(text).problems) == 2
    draft = read(text, grader_column="reader")
    assert (shown(draft.cohort.values.DR), draft.problems) == ("1 . 0 .", [])
