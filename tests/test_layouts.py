"""One random cohort, written in every layout and spelling that is read, comes back the same."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xlwt
from conftest import shown

from deepreap.errors import UserError

FINDINGS = ["DR", "glaucoma"]


def random_cohort(rng):
    count = 2 * rng.integers(6, 10)
    table = pd.DataFrame({"patient": np.repeat(rng.permutation(90)[: count // 2] + 1, 2)})
    table["eye"] = ["left", "right"] * (count // 2)
    table["file"] = [f"im{number:x}.jpg" for number in rng.permutation(4000)[:count] + 4096]
    for name in FINDINGS:
        table[name] = rng.permutation(np.arange(count) % 2)
    table["grade"] = rng.permutation(np.arange(count) % 5)
    return table


def respelled(table, rng):
    """Other words for yes and no, other paddings of ids, and other forms of the files' names."""
    table = table.astype(str)
    for name in FINDINGS:
        no, yes = rng.choice(
            [("0", "1"), ("No", "yes"), ("FALSE", "TRUE"), ("-", "+"), ("0.0", "1.0")]
        )
        table[name] = table[name].map({"0": no, "1": yes})
    table["grade"] = table.grade + rng.choice(["", ".0", "E+00"])
    table["patient"] = [rng.choice([each, each.zfill(4), f"{each}.0"]) for each in table.patient]
    table["file"] = table.file.map(
        rng.choice([str, str.upper, lambda f: f[:-4], "C:\\eyes\\{}".format])
    )
    return table


def save(table, rng, name="s", header=None):
    """In any kind of file, perhaps under a title."""
    rows = [*(header or [list(table)]), *table.astype(str).to_numpy().tolist()]
    rows = [[title] + [""] * (len(rows[0]) - 1) for title in ("Clinic export", "")] * rng.integers(
        2
    ) + rows
    path = f"{name}.{rng.choice(['csv', 'tsv', 'xlsx', 'ods', 'xls'])}"
    if path.endswith("sv"):
        separator = "\t" if path.endswith("tsv") else rng.choice([",", ";"])
        Path(path).write_text("\r\n".join(separator.join(row) for row in rows), "utf-8-sig")
    elif path.endswith("xls"):
        sheet = (book := xlwt.Workbook()).add_sheet("labels")
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                sheet.write(number, column, cell)
        book.save(path)
    else:
        pd.DataFrame(rows).to_excel(path, header=False, index=False)
    return path


def by_patient(table):
    sides = [
        table[table.eye == side].drop(columns="eye").reset_index(drop=True)
        for side in ("left", "right")
    ]
    return sides[0][["patient"]], *(each.drop(columns="patient") for each in sides)


def a_row_for_each_image(table, rng):
    return {"labels": save(table.sample(frac=1, axis=1, random_state=rng), rng)}


def two_sheets(table, rng):
    return {
        "labels": [save(table[:6], rng, "a"), save(table[6:].rename(columns=str.upper), rng, "b")]
    }


def a_second_sheet_of_pairs(table, rng):
    _, left, right = by_patient(table)
    pairs = pd.DataFrame({"left": left.file, "right": right.file})
    return {
        "labels": [save(table.drop(columns=["patient", "eye"]), rng), save(pairs, rng, "pairs")]
    }


def a_row_for_each_patient(table, rng):
    patients, left, right = by_patient(table)
    form, names = (
        rng.choice(["{0}_{1}", "{1} eye {0}", "{0}{1}"]),
        rng.choice([("Left", "Right"), ("OS", "OD")]),
    )
    form = "{0} ({1})" if names[0] == "OS" else form
    sides = [
        own.rename(columns=lambda c, side=side: form.format(c, side))
        for own, side in zip((left, right), names, strict=True)
    ]
    return {"labels": save(pd.concat([patients, *sides], axis=1), rng)}


def two_header_rows(table, rng):
    patients, left, right = by_patient(table)
    header = [["patient", "Left", "", "", "", "Right", "", "", ""], ["", *left, *right]]
    return {"labels": save(pd.concat([patients, left, right], axis=1), rng, header=header)}


def a_column_for_each_eye(table, rng):
    sided = {
        f"{side} grade": table.grade.where(table.eye == side, "") for side in ("left", "right")
    }
    return {"labels": save(table.drop(columns=["grade", "eye"]).assign(**sided), rng)}


def is_yes(cells):
    return cells.isin(["1", "yes", "TRUE", "+", "1.0"])


def blanks_for_absent(table, rng):
    blanked = {name: table[name].where(is_yes(table[name]), "") for name in FINDINGS}
    return {"labels": save(table.assign(**blanked), rng), "blank_means_absent": True}


def names_of(table):
    return [
        [name for name in FINDINGS if has[name]] for _, has in is_yes(table[FINDINGS]).iterrows()
    ]


def a_column_of_names(table, rng):
    names = ["|".join(each) or "normal" for each in names_of(table)]
    return {"labels": save(table.drop(columns=FINDINGS).assign(diagnosis=names), rng)}


def a_spaced_list(table, rng):
    table.to_csv("s.txt", sep=" ", index=False, columns=["file", "patient", *FINDINGS, "grade"])
    return {"labels": "s.txt"}


def label_studio(table, rng):
    tasks, flat = [], []
    for number, (row, names) in enumerate(zip(table.itertuples(), names_of(table), strict=True)):
        stem = row.file.split("\\")[-1]
        address = rng.choice(
            [f"/data/upload/3/0a1b2c3d-{stem}", f"/data/local-files/?d=my%20eyes/{stem}"]
        )
        data, choices = {"image": address, "patient": row.patient}, {"choices": names or ["normal"]}
        answers = {"choice": choices, "grade": {"choices": [row.grade]}}
        result = [
            {"from_name": key, "type": "choices", "value": own} for key, own in answers.items()
        ]
        cancelled = {"id": 0, "completed_by": 2, "was_cancelled": True, "result": []}
        tasks.append(
            {
                "id": number,
                "data": data,
                "annotations": [{"id": 1, "completed_by": 1, "result": result}, cancelled],
            }
        )
        choice = json.dumps(choices) if len(names) > 1 else choices["choices"][0]
        flat.append(
            data
            | {
                "id": number,
                "annotation_id": number,
                "annotator": 1,
                "choice": choice,
                "grade": row.grade,
            }
        )
    pd.DataFrame(flat).to_csv("s.csv", index=False)
    Path("full.json").write_text(json.dumps(tasks))
    Path("min.json").write_text(json.dumps(flat))
    return {"labels": str(rng.choice(["s.csv", "full.json", "min.json"]))}


LAYOUTS = [
    a_row_for_each_image,
    two_sheets,
    a_second_sheet_of_pairs,
    a_row_for_each_patient,
    two_header_rows,
    a_column_for_each_eye,
    blanks_for_absent,
    a_column_of_names,
    a_spaced_list,
    label_studio,
]


def assert_same(draft, truth):
    assert draft.problems == []
    assert set(draft.cohort.targets.names) - {"normal"} == {*FINDINGS, "grade"}
    assert not any(target.by_patient for target in draft.cohort.targets)
    for name in (*FINDINGS, "grade"):
        assert shown(draft.cohort.values[name]) == shown(truth[name].astype(str)), name
    patients = pd.factorize(draft.cohort.photographs.patient)[0]
    np.testing.assert_array_equal(patients, pd.factorize(truth.patient)[0])


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("seed", range(5))
def test_every_layout_gives_the_same_cohort(read, layout, seed):
    truth = random_cohort(np.random.default_rng(seed))
    rng = np.random.default_rng([seed, LAYOUTS.index(layout)])
    assert_same(read(files=truth.file, **layout(respelled(truth, rng), rng)), truth)


@pytest.mark.parametrize("seed", range(3))
def test_file_names_that_are_built_from_the_id(read, seed):
    truth = random_cohort(rng := np.random.default_rng(seed))
    files = [f"{row.patient:03d}_{row.eye}.jpg" for row in truth.itertuples()]
    table = respelled(truth, rng).drop(columns="file")
    assert_same(read(files=files, labels=save(table, rng)), truth)
    assert_same(read(files=files, **a_row_for_each_patient(table, rng)), truth)


@pytest.mark.parametrize(
    "form",
    ["{part}/{grade}/{file}", "all/{grade}/{part}/{file}", "{part}_set/{grade}/{file}x/{file}"],
)
def test_a_folder_for_each_class(read, form):
    truth = random_cohort(np.random.default_rng(0))
    truth["part"] = np.resize(["train", "val", "test"], len(truth))
    files = [form.format(**row) for row in truth.to_dict("records")]
    with pytest.raises(UserError, match="labels: folders"):
        read(files=files)
    assert not read(files=files, labels="none").cohort.targets
    cohort = read(files=files, labels="folders").cohort
    assert shown(cohort.values["class"]) == shown(truth.grade.astype(str))
    assert shown(cohort.photographs.split) == shown(truth.part.replace("val", "train"))
    assert (
        read(files=files, labels="folders", grade_columns="class").cohort.targets[0].kind == "grade"
    )


def test_a_counter_is_never_taken_for_the_names_beside_paths(read):
    text = "id,path,DR\n1,/gone/x2.jpg,1\n2,/gone/x1.jpg,0\n"
    with pytest.raises(UserError, match="No column"):
        read(text, ["1.jpg", "2.jpg"])
    with pytest.raises(UserError, match="No column"):
        read("no,image,DR\n1,101,1\n2,102,0\n", ["1.jpg", "2.jpg"])
    assert shown(read(text.replace("x", ""), ["1.jpg", "2.jpg"]).cohort.values.DR) == "0 1"


def test_a_column_for_one_eye_says_nothing_of_the_other(read):
    cohort = read("OS,OD,left scar,DROS,DROD\na1,b2,1,0,1\nc3,d4,0,1,1\n").cohort
    assert (shown(cohort.values["left scar"]), shown(cohort.values.DR)) == ("1 . 0 .", "0 1 1 1")
    assert not any(target.by_patient for target in cohort.targets)


def test_a_row_for_one_eye_needs_files_that_say_theirs(read):
    draft = read(
        "patient,eye,DR\n1,left,1\n2,left,0\n", ["p1_OS.jpg", "p2.jpg"], patient_pattern=r"p(\d)"
    )
    assert shown(draft.cohort.values.DR) == "1 ."
    assert [each.text for each in draft.problems] == ["nothing says which eye p2.jpg shows"]


def test_a_list_without_a_header_loses_no_row(read):
    cohort = read("my a.jpg 0\nb.jpg 2\nc.jpg 5\n", ["my a.jpg", "b.jpg", "c.jpg"]).cohort
    assert (shown(cohort.values.label), cohort.targets[0].kind) == ("0 2 5", "class")


def test_names_that_collide_between_sheets_get_their_folders_proposed(read):
    for part, cells in (("train", "1,0\n2,1"), ("test", "1,1\n2,0")):
        Path(f"{part}.csv").write_text(f"image,DR\n{cells}")
    files = [
        f"{folder}/{number}.jpg" for folder in ("a. Training", "b. Testing") for number in (1, 2)
    ]
    with pytest.raises(UserError, match=r"sheet: test.csv, folder: b\. Testing, part: test"):
        read(files=files, labels=["train.csv", "test.csv"])
