"""The check of a cohort against its files, whatever its source."""

import shutil

import numpy as np
import pytest
from conftest import default_config
from PIL import Image

from deepreap.cohort.checks import check_cohort
from deepreap.cohort.inspection import inspect_files, keypoint_store
from deepreap.cohort.reading.drafting import read_draft
from deepreap.errors import UserError
from deepreap.io import errors
from deepreap.io.listing import list_pictures


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "images").mkdir()
    for seed, name in enumerate("abcd"):
        noise = np.random.default_rng(seed).integers(256, size=(60, 60, 3), dtype=np.uint8)
        Image.fromarray(noise).save(tmp_path / f"images/{name}.jpg")
    return tmp_path / "images"


def check(folder, sheet, skip=False, **options):
    (folder / "labels.csv").write_text(sheet)
    draft = read_draft(list_pictures(folder), default_config())
    files = inspect_files(draft.cohort.photographs, [keypoint_store(folder.parent / "cache")], 2)
    return check_cohort(draft, files, skip, **options)


def test_one_check_lists_every_bad_file(folder, monkeypatch):
    monkeypatch.setattr(errors, "MAX_PIXELS", 200_000)
    Image.new("1", (500, 500)).save(folder / "huge.png")
    (folder / "cut.jpg").write_bytes((folder / "a.jpg").read_bytes()[:900])
    (folder / "text.jpg").write_text("no picture")
    (folder / "scan.heic").touch()
    (folder / "caf\udce9.jpg").touch()
    sheet = "image,DR\na,1\nb,0\ngone,1\nc,ungradable"
    with pytest.raises(
        UserError, match=r"(?s)gone.*cut.jpg is cut off.*huge.png.*limit.*text.jpg is not"
    ):
        check(folder, sheet)
    cohort, counts, reading, left_out = check(folder, sheet, skip=True)
    assert cohort.photographs.position.to_dict() == {"a": 0, "b": 1, "d.jpg": 4}
    excluded = {"unreadable": 3, "ungradable": 1}
    assert (
        counts.items()
        >= {"files": 7, "excluded": excluded, "named_without_file": 1, "passed_over": 2}.items()
    )
    assert set(left_out.file) == {
        "cut.jpg",
        "huge.png",
        "text.jpg",
        "c.jpg",
        "scan.heic",
        r"caf\xe9.jpg",
    }
    assert reading.to_csv(index=False).split() == [
        "image,patient,target,value",
        "a,,DR,1",
        "b,,DR,0",
        "c,,DR,ungradable",
        "d.jpg,,DR,",
    ]


def test_identical_files_with_opposite_labels_conflict(folder):
    shutil.copy(folder / "a.jpg", folder / "b.jpg")
    with pytest.raises(UserError, match="a and b are identical files"):
        check(folder, "image,DR\na,1\nb,0\nc,1\nd,0")
    assert list(check(folder, "image,DR\na,1\nb,0\nc,1\nd,0", skip=True).cohort.labels.index) == [
        "c",
        "d",
    ]
    assert len(check(folder, "image,DR\na,1\nb,1\nc,1\nd,0").cohort) == 4
    assert len(check(folder, "image,grade\na,2\nb,3\nc,1\nd,0").cohort) == 4


@pytest.mark.parametrize(
    "sheet",
    [
        "image,DR\na,1\nb,1",
        "image,DR\na,0\nb,0",
        "image,grade\na,2\nb,2",
        "image,labels\na,DR\nb,DR",
    ],
)
def test_one_outcome_stops_a_training_even_when_problems_are_skipped(folder, sheet):
    with pytest.raises(UserError, match=r"nothing"):
        check(folder, sheet, skip=True)
    assert len(check(folder, sheet, for_training=False).cohort.labelled) == 2


def test_a_finding_with_no_case_is_left_out_unless_more_labels_may_come(folder):
    sheet = "image,DR,AMD\na,1,0\nb,0,0\nc,0,0"
    assert check(folder, sheet).cohort.targets.names == ["DR", "AMD"]
    checked = check(folder, sheet + "\nd,1,0")
    assert (checked.cohort.targets.names, checked.counts["without_cases"]) == (["DR"], ["AMD"])
