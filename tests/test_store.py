"""The store of gradings, and how a cohort is read from it."""

import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from conftest import default_config, shown

from deepreap.cache import file_digest
from deepreap.cohort.gradings import disputed
from deepreap.cohort.reading.drafting import read_draft
from deepreap.cohort.store import FORMAT, Answer, Store, standing
from deepreap.cohort.targets import Finding, Grade, Targets
from deepreap.errors import UserError
from deepreap.io.files import read_table
from deepreap.io.listing import list_pictures
from deepreap.labelling.export import export_answers

TARGETS = Targets([Grade("DR", tuple("01234")), Finding("glaucoma")])


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("images").mkdir()
    for name in "abcd":
        Path(f"images/{name}.jpg").write_text(f"the bytes of {name}")
    store = Store("labelling")
    store.set_targets([each | {"declared": True} for each in TARGETS.records()])
    return store


def said(grader, image, grade=None, kind="grading", **fields):
    digest, values = file_digest(f"images/{image}.jpg"), {"DR": str(grade)}
    return Answer(kind, grader, digest, f"{image}.jpg", {} if grade is None else values, **fields)


def cohort_of(store, **settings):
    return read_draft(list_pictures(Path("images")), default_config(**settings), [], store).cohort


def test_it_is_private_and_only_gains_rows(store):
    store.add([first := said("A", "a", 1, note="Ünï 'code'; DROP TABLE answers")] * 2)
    assert store.answers() == [first]
    assert [stat.S_IMODE(p.stat().st_mode) for p in (store.path.parent, store.path)] == [
        0o700,
        0o600,
    ]
    for statement in ("DELETE FROM answers", "UPDATE answers SET note = ''", "DELETE FROM targets"):
        with pytest.raises(sqlite3.IntegrityError, match="only gains rows"):
            sqlite3.connect(store.path, isolation_level=None).execute(statement)


def test_writers_at_once_lose_nothing(tmp_path):
    answers = [Answer("grading", f"grader {n % 4}", f"{n:064x}", "a.jpg") for n in range(40)]
    with ThreadPoolExecutor(4) as writers:
        list(writers.map(lambda each: Store(tmp_path / "new").add([each]), answers))
    assert sorted(Store(tmp_path / "new").answers(), key=lambda each: each.digest) == answers


def test_a_newer_or_damaged_store_is_a_sentence_and_stays_as_it_is(store):
    sqlite3.connect(store.path, isolation_level=None).execute(f"PRAGMA user_version = {FORMAT + 1}")
    for content, message in ((store.path.read_bytes(), "Upgrade"), (b"text" * 999, "damaged")):
        store.path.write_bytes(content)
        for use in (store.read, lambda: store.add([said("A", "a", 1)])):
            with pytest.raises(UserError, match=message):
                use()
        assert store.path.read_bytes() == content


def test_a_correction_stands_until_it_is_undone(store):
    store.add(
        [first := said("A", "a", 1), second := said("A", "a", 2), said("A", "a", kind="skip")]
    )
    assert standing(store.answers()) == [second]
    stamp = store.read().stamp()
    store.add([said("A", "a", kind="undo", undoes=second.token)])
    assert standing(store.answers()) == [first]
    assert store.read().stamp() != stamp


def test_a_majority_stands_a_tie_is_unknown_and_a_ruling_overrides_both(store):
    votes = {"a": (1, 1, 2), "b": (1, 3), "c": (2, None), "d": (0, None, None)}
    store.add(
        said(grader, image, grade, ungradable=grade is None)
        for image, own in votes.items()
        for grader, grade in zip("ABC", own, strict=False)
    )
    cohort = cohort_of(store)
    assert cohort.targets == TARGETS
    assert shown(cohort.values.DR) == "1 . . ."
    assert list(cohort.photographs.ungradable) == [False, False, False, True]
    assert len(disputed(cohort.gradings)) == 4
    store.add([said("A", "a", 2, "ruling"), said("A", "d", 0, "ruling")])
    store.add([said("C", "c", kind="ruling", ungradable=True)])
    cohort = cohort_of(store)
    assert shown(cohort.values.DR) == "2 . . 0"
    assert shown(cohort.values.glaucoma) == ". . . ."
    assert list(cohort.photographs.ungradable) == [False, False, True, False]
    assert list(disputed(cohort.gradings).index) == ["b.jpg"]


def test_an_answer_follows_the_bytes_and_a_ruling_reaches_every_copy(store, capsys):
    store.add([said("A", "a", 1), said("A", "b", 2), said("A", "c", 3, "ruling")])
    Path("images/a.jpg").rename("images/e.jpg")
    Path("images/b.jpg").write_text("edited")
    Path("images/d.jpg").write_text("the bytes of c")
    assert shown(cohort_of(store).values.DR) == ". 3 3 1"
    assert "1 stored gradings are not used" in capsys.readouterr().err


def test_the_page_joins_a_sheet_and_a_scale_keeps_the_values_that_it_showed(store):
    store.set_targets([each | {"declared": False} for each in TARGETS.records()])
    Path("images/s.csv").write_text("image,by,DR\na.jpg,A,0\nb.jpg,B,1\n")
    store.add([said("A", "a", 4), said("A", "b", 2), said("A", "c", 3)])
    cohort = cohort_of(store, grade_columns="DR", grader_column="by")
    assert cohort.targets == TARGETS[:1]
    assert shown(cohort.values.DR) == "4 . 3 ."
    with pytest.raises(UserError, match="the value '3', which is no longer"):
        cohort_of(store, grade_columns={"DR": {"order": [0, 1, 2]}})


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_the_export_has_every_row_and_no_formula(store, ending):
    wrong = replace(said("=A", "a", note="=1+1\a"), said={"note": "1"})
    store.add([wrong, said("=A", "a", 2, seconds=1.5)])
    export_answers(store.answers(), path := Path(f"out.{ending}"))
    if ending == "csv":
        assert ",=" not in path.read_text()
        table = read_table(path)
    else:
        assert "f" not in {c.data_type for row in openpyxl.load_workbook(path).active for c in row}
        table = pd.read_excel(path, engine="openpyxl")
    assert table[["grader", "stands"]].to_numpy().tolist() == [["=A", 0], ["=A", 1]]
    assert (table.note[0][:4], table["note (target)"][0], table.DR[1]) == ("=1+1", 1, 2)
    assert set(table.checksum) == {wrong.digest}
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    with pytest.raises(UserError, match="is there already"):
        export_answers([], path)
