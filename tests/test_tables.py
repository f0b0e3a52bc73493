"""Binary tables as people keep them."""

import numpy as np
import pandas as pd
import pytest

from deepreap.errors import UserError
from deepreap.io import debrecen
from deepreap.io.tables import read_feature_table
from deepreap.settings import Settings
from deepreap.tabular.dataset import build_table
from deepreap.tabular.folds import outer_folds
from deepreap.tabular.reading import read_for_study

ROWS = "1.5,20,0\n2.25,31,1\n0.5,7,1\n4,12,0\n"
ARFF = (
    "@relation r\n@attribute 'a b' numeric\n@ATTRIBUTE c numeric\n@attribute Class {1,0}\n@data\n"
)
SETTINGS = Settings()


@pytest.fixture
def read(tmp_path):
    def read(text, name="t.csv", **settings):
        (tmp_path / name).write_bytes(text.encode())
        return build_table(read_feature_table(tmp_path / name), SETTINGS.changed(settings))

    return read


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (ROWS, "t.csv"),
        ("\ufeffa,b,Target\r\n" + ROWS.replace("\n", "\r\n"), "t.csv"),
        ("a,b,notes,y\n1.5,20,,0\n2.25,31,,1\n0.5,7,,1\n4,12,,0\n", "t.csv"),
        ("0,1,2\n" + ROWS, "t.csv"),
        ('"a","b,c","y"\n' + ROWS, "t.csv"),
        ("Title\n\na;b;y\n" + ROWS.replace(",", ";").replace(".", ","), "t.csv"),
        (
            "a\tb\ty\n"
            + ROWS.replace(",0\n", ",No\n").replace(",1\n", ",yes\n").replace(",", "\t"),
            "t.tsv",
        ),
        (ARFF + ROWS, "t.arff"),
        ("Taken from somewhere\n" + ARFF + "% note\n\n" + ROWS, "t.ARFF"),
    ],
)
def test_each_form_gives_the_clean_result(read, text, name):
    data = read(text, name)
    assert data.x.tolist() == [[1.5, 20], [2.25, 31], [0.5, 7], [4, 12]]
    assert data.y.tolist() == [0, 1, 1, 0]
    assert data.rows.tolist() == [0, 1, 2, 3]


def test_a_workbook_with_its_target_first(tmp_path):
    pd.DataFrame({"sick": ["b", "a", "a"], "x": [1.5, 2, 3]}).to_excel(
        tmp_path / "t.xlsx", index=False
    )
    data = build_table(
        read_feature_table(tmp_path / "t.xlsx"), SETTINGS.changed({"target_column": "Sick"})
    )
    assert (data.x.ravel().tolist(), data.y.tolist()) == ([1.5, 2, 3], [1, 0, 0])


def test_blanks_text_and_identifiers_get_a_stated_treatment(read):
    data = read(
        "patient id,index,x,sex,y\np,1,1,F,0\np,2,?,m,1\nq,3,3,f,\nr,4,4,M,1\ns,5,5,f,0\n",
        positive_class=0,
    )
    np.testing.assert_array_equal(data.x, [[1, 1, 0], [np.nan, 0, 1], [4, 0, 1], [5, 1, 0]])
    assert (data.rows.tolist(), data.y.tolist(), list(data.patients)) == (
        [0, 1, 3, 4],
        [1, 0, 0, 1],
        list("pprs"),
    )
    for treatment in ("no target", "share a fold", "identifier", "median", "is text"):
        assert treatment in " ".join(data.about["notes"])


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        ("a,y\n1,1\n2,1\n", "t.csv", "two classes, but holds 1"),
        ("a,y\n1,0\n2,1\n3,2\n", "t.csv", "two classes, but holds 3"),
        ("a,b,y\n" + ROWS * 3 + "12kg,1,1\n", "t.csv", "row 14 holds '12kg'"),
        ("a;y\n1,234;0\n2,500;1\n", "t.csv", "decimals or thousands"),
        ("label,a,class\n0,1,1\n1,2,0\n", "t.csv", "`target_column`"),
        ("a;b;y\n1,5;1.200;0\n2,5;31;1\n", "t.csv", "may mark thousands"),
        ("a;y\n1 200;0\n31;1\n", "t.csv", "holds '1 200'"),
        ("a,b,y\n", "t.csv", "two classes"),
        (ARFF + "1,2\n", "t.arff", "line 6"),
        (ROWS, "t.arff", "not ARFF"),
    ],
)
def test_a_doubt_names_its_cause(read, text, name, cause):
    with pytest.raises(UserError, match=cause):
        read(text, name)


def table(count=60, **columns):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {"age": rng.integers(40, 80, count), "outcome": np.arange(count) % 2} | columns
    )


def test_what_tells_patients_apart_is_no_input(read):
    patients = np.arange(60) // 3
    text = {"ten": [f"N{p}" for p in patients], "born": [f"19{40 + p}-01-01" for p in patients]}
    given = table(
        patient_id=[f"{p}.0" if n % 2 else f"{p:03d}" for n, p in enumerate(patients)], **text
    )
    data = read(given.assign(sex=np.where(patients % 2, "f", "m")).to_csv(index=False))
    assert (list(data.about["encoding"]), len(set(data.patients))) == (["age", "sex"], 20)
    assert "N1" not in str(data.about)
    with pytest.raises(UserError, match="group_column: ten"):
        read(table(ten=text["ten"]).to_csv(index=False))
    with pytest.raises(UserError, match="patient is missing"):
        read(given.assign(patient_id=given.patient_id.mask(given.index == 4)).to_csv(index=False))


def test_a_full_stop_makes_no_category_and_a_constant_remark_no_input(read):
    data = read(table(sex=["f", "m", "F."] * 20, remarks="checked").to_csv(index=False))
    assert (data.about["encoding"], data.x[:, 1].sum()) == ({"age": None, "sex": ["f", "m"]}, 40)


def test_the_index_of_a_filtered_table_is_no_input(read):
    assert list(read(table()[::3].to_csv()).about["encoding"]) == ["age"]


@pytest.mark.parametrize("every", [2, 4, 20])
def test_a_bound_among_numbers_stops(read, every):
    values = ["<5" if n % every == 0 else str(5 + n / 8) for n in range(60)]
    with pytest.raises(UserError, match="'<5'"):
        read(table(crp=values).to_csv(index=False))


def test_beside_images_the_table_keeps_its_group_column(tmp_path):
    table(who=np.arange(60) // 2 * 7, age=np.arange(60) / 8).to_csv(
        path := tmp_path / "t.csv", index=False
    )
    for column, groups in (("who", 30), ("only in the sheet", 60)):
        data, _ = read_for_study(path, SETTINGS.changed({"group_column": column}), has_images=True)
        assert (len(set(data["groups"])), data["x"].shape[1]) == (groups, groups // 30)


def test_too_few_rows():
    with pytest.raises(UserError, match="Too few rows"):
        outer_folds(np.arange(12) % 2, np.arange(12), 10, 0)


def test_debrecen_is_known_by_its_values_not_its_shape(read, monkeypatch):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        np.c_[np.arange(1151) >= 4, rng.random((1151, 18)).round(6), rng.integers(2, size=1151)]
    )
    assert not read(table.to_csv(index=False)).about["is_debrecen"]
    monkeypatch.setattr(
        debrecen, "_VALUES_SHA256", debrecen.values_digest(table.iloc[:, :-1], table[19])
    )
    data = read(table[::-1].to_csv(index=False, header=False))
    assert data.about["is_debrecen"]
    assert data.rows.tolist() == list(range(1147))
    about = read(table.drop(columns=[14, 15]).to_csv(index=False, header=False)).about
    assert not about["is_debrecen"]
    assert "not the Debrecen table" in about["notes"][-1]
