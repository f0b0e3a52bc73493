"""Stratified draws, and the ledger."""

import hashlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepreap.cohort.checks import check_cohort
from deepreap.cohort.cohort import load_cohort, write_cohort
from deepreap.cohort.grouping import with_groups
from deepreap.cohort.ledger import Ledger
from deepreap.cohort.parts import given_parts, grouped_parts
from deepreap.cohort.splits import combinations, draw_groups, group_folds, stratified_order
from deepreap.errors import UserError

SEEDS = st.integers(0, 10**6)


def cohort(seed, count=400):
    rng = np.random.default_rng(seed)
    groups = rng.integers(count * 2 // 3, size=count)
    labels = (rng.random((count, 4)) < [0.5, 0.3, 0.1, 0.02]).astype(float)[groups]
    names = [f"{n}.jpg" for n in range(count)]
    digests = [hashlib.sha256(name.encode()).hexdigest() for name in names]
    return (
        pd.DataFrame(
            {
                "image": names,
                "digest": digests,
                "patient_id": None,
                "patient_in_tags": None,
                "group": groups,
            }
        ),
        labels,
        rng,
    )


@given(SEEDS, st.floats(0.1, 0.9), st.booleans())
def test_every_beginning_holds_its_share_of_each_combination(seed, fraction, repeats_last):
    table, labels, rng = cohort(seed)
    order = stratified_order(labels, rng, table.group.to_numpy() if repeats_last else None)
    codes = combinations(labels)[1]
    taken = np.bincount(codes[order[: round(fraction * 400)]], minlength=codes.max() + 1)
    assert sorted(order) == list(range(400))
    assert np.abs(taken - fraction * np.bincount(codes)).max() < 2.5


def test_repeats_come_last():
    table, labels, rng = cohort(0)
    order = stratified_order(labels, rng, table.group.to_numpy())
    assert table.group[order[:120]].is_unique


def test_a_lone_combination_is_drawn_as_often_as_any():
    labels = np.r_[np.zeros(49), 1][:, None]
    drawn = [
        draw_groups(labels, np.arange(50), 10, np.random.default_rng(n))[-1] for n in range(400)
    ]
    assert 0.14 < np.mean(drawn) < 0.26


@given(SEEDS)
def test_groups_stay_whole_and_the_size_is_exact(seed):
    table, labels, rng = cohort(seed)
    groups = table.group.to_numpy()
    drawn, folds = draw_groups(labels, groups, 80, rng), group_folds(labels, groups, 5, rng)
    assert drawn.sum() == 80
    assert not set(groups[drawn]) & set(groups[~drawn])
    assert set(folds) == set(range(5))
    assert pd.Series(folds).groupby(groups).nunique().max() == 1


def split(folder, table, labels, seed=0):
    ledger = Ledger(folder, seed)
    parts = grouped_parts(table, labels, ledger, 0.2, np.random.default_rng(seed))
    ledger.record(table.assign(part=parts)[parts != "excluded"])
    return parts


@given(SEEDS)
def test_the_ledger_holds_as_labels_arrive(tmp_path_factory, seed):
    folder, (table, labels, rng) = tmp_path_factory.mktemp("ledger"), cohort(seed)
    first = split(folder, table, np.where(rng.random((400, 1)) < 0.4, labels, np.nan))
    written = (folder / "ledger_seed_0.csv").read_text()
    later = split(folder, table, 1 - labels)
    assert later.tolist() == first.replace({"open": "train", "reserved": "test"}).tolist()
    assert (folder / "ledger_seed_0.csv").read_text().startswith(written)
    assert not set(table.group[later == "test"]) & set(table.group[later == "train"])
    # What the model could propose under one seed is never tested under another.
    assert "test" not in set(split(folder, table, labels, seed=1)[first == "open"])


def test_a_seeds_split_does_not_depend_on_the_seeds_before_it(tmp_path):
    table, labels, _ = cohort(0)
    labels[::7] = np.nan
    first = split(tmp_path / "a", table, labels)
    second = split(tmp_path / "a", table, labels, seed=1)
    assert second.equals(split(tmp_path / "b", table, labels, seed=1))
    assert not second.equals(first)


def test_renamed_files_keep_their_part_and_a_merged_patient_stays_in_test(tmp_path):
    table, labels, _ = cohort(0)
    first = split(tmp_path, table, labels)
    trained, tested = (table.group[first == part].iloc[0] for part in ("train", "test"))
    later = split(
        tmp_path,
        table.assign(image="new " + table.image, group=table.group.replace(trained, tested)),
        labels,
    )
    assert later.tolist() == first.mask(table.group == trained, "excluded").tolist()


def test_a_given_split_never_trains_on_a_test_patient():
    table = pd.DataFrame({"group": [0, 0, 0, 1, 2], "split": ["test", "train", None, None, None]})
    labels = np.array([[1], [1], [np.nan], [0], [np.nan]])
    assert given_parts(table, labels).tolist() == ["test", "excluded", "reserved", "train", "open"]


def test_a_damaged_ledger_is_a_sentence(tmp_path):
    (tmp_path / "ledger_seed_3.csv").write_text("image;digest")
    with pytest.raises(UserError, match="Restore it"):
        Ledger(tmp_path, 0)


def test_the_training_part_has_no_ungradable_photograph_of_a_test_patient(read, tmp_path):
    rows = ["train,p,1", "test,q,0", "own,p,x", "fellow,q,x", "alone,r,x", "copy,s,x", "eye,t,x"]
    names = [row.partition(",")[0] for row in rows]
    text = "\n".join(["image,patient,DR", *rows])
    draft = read(text, [f"{name}.jpg" for name in names], label_columns="DR", ungradable_codes="x")
    digests = ["test" if name == "copy" else name for name in names]
    files = pd.DataFrame(
        {"file": names, "digest": digests, "problem": None, "is_something_else": False}
    )
    checked = check_cohort(draft, files, skip=False).cohort
    write_cohort(with_groups(checked, files, np.array([[1, 6, 0]])), tmp_path / "cohort.json")
    cohort = load_cohort(tmp_path / "cohort.json").without_gradings()
    training = cohort.training_part(pd.Series({"train": "train", "test": "test"}))
    assert (len(cohort.ungradable), list(training.ungradable.index)) == (5, ["own", "alone"])
    assert cohort.subset(["train"]).ungradable.empty
