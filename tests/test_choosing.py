"""Which images are labelled next."""

import numpy as np
import pandas as pd
import pytest
from conftest import clustered_images
from hypothesis import given
from hypothesis import strategies as st

from deepreap import pairwise
from deepreap.cohort.dataset import Dataset
from deepreap.cohort.targets import Classes, Grade, Targets
from deepreap.labelling.chooser import choose
from deepreap.labelling.dealing import Dealer, Tally
from deepreap.labelling.selection import (
    label_next,
    own_strategy,
    pool_rows,
    random_order,
    select_in_rounds,
)
from deepreap.models.head import KernelRidgeHead
from deepreap.reap.shared_fits import predict_from_each


@given(st.integers(0, 10**6), st.integers(0, 6))
def test_each_choice_is_the_one_that_a_search_of_all_would_make(seed, seen_count):
    rng = np.random.default_rng(seed)
    points, surprise, eyes = rng.normal(size=(30, 3)), rng.random(30), np.arange(30) // 2
    likeness, seen = pairwise.rbf(points, points, 0.5), np.arange(30) < seen_count

    def cover(rows):
        return sum(surprise[n] * max([0, *likeness[rows, n]]) for n in range(30))

    rows, expected = list(range(seen_count)), []
    for _ in range(8):
        free = [row for row in range(seen_count, 30) if eyes[row] not in eyes[expected]]
        worth = {row: (cover([*rows, row]) - cover(rows)) * surprise[row] ** 2 for row in free}
        expected.append(max(worth, key=worth.get))
        rows.append(expected[-1])
    assert choose(likeness, surprise, eyes, seen, ~seen, 8) == expected


@pytest.mark.parametrize("kind", ["finding", "class", "grade"])
def test_a_rare_target_is_sought_out(kind):
    rng, count = np.random.default_rng(0), 1000
    places = rng.choice(3, count, p=[0.56, 0.4, 0.04])
    labels = np.eye(3)[places]
    features = labels @ rng.normal(size=(3, 40)) * 0.6 + rng.normal(size=(count, 40))
    targets = {
        "finding": Targets.findings("abc"),
        "class": Targets([Classes("x", tuple("abc"))]),
        "grade": Targets([Grade("x", tuple("abc"))]),
    }[kind]
    kernel = KernelRidgeHead().kernel(features.astype(np.float32), np.arange(count))
    (chosen,) = select_in_rounds(own_strategy(kernel, targets), labels, [150])
    assert (places[chosen] == 2).mean() > 2 * (places == 2).mean()


def test_labels_not_yet_read_change_no_choice():
    images = clustered_images()

    def outcome(labels):
        pool = images.with_labels(labels)
        kernel = KernelRidgeHead().kernel(pool.inputs, pool.groups, pool.eyes)
        (mask,) = select_in_rounds(own_strategy(kernel, pool.targets), labels, [60])
        read = np.where(mask[:, None], pool.labels, np.nan)
        return mask, predict_from_each(kernel, {("selected", 0): read}, images)

    was_read, predictions = outcome(images.labels)
    again = outcome(np.where(was_read[:, None], images.labels, 1 - images.labels))
    assert was_read.sum() == 60
    np.testing.assert_array_equal(again[0], was_read)
    pd.testing.assert_frame_equal(again[1], predictions, check_exact=True)
    assert (outcome(np.roll(images.labels, 7, 0))[0] != was_read).any()


def test_every_eye_comes_once_before_any_comes_twice():
    images = clustered_images(40)
    kernel = KernelRidgeHead().kernel(images.inputs, images.groups, images.eyes)
    first, more = select_in_rounds(own_strategy(kernel, images.targets), images.labels, [20, 30])
    assert sorted(images.eyes[first]) == list(range(20))
    assert more.sum() == 30
    order = random_order(images.eyes, np.random.default_rng(0))
    assert sorted(images.eyes[order[:20]]) == list(range(20))


@pytest.mark.parametrize("labelled", [0, 61])
def test_label_next_names_each_new_eye_once(labelled):
    images: Dataset = clustered_images()
    eyes = pd.Series(images.groups, images.names)
    images.labels[labelled:] = np.nan
    ranking = label_next(KernelRidgeHead(), images, 1000)
    assert sorted(eyes[ranking.image]) == list(range((labelled + 1) // 2, 120))


def test_a_large_cohorts_pool_keeps_its_images_as_labels_are_added():
    is_labelled, eyes = np.zeros(20_000, bool), np.arange(20_000)
    before = pool_rows(is_labelled, eyes)
    is_labelled[before[::10]] = True
    after = pool_rows(is_labelled, eyes)
    assert set(before) < set(after)
    assert (~is_labelled[after]).sum() == pairwise.EXACT_ROWS


def dealer_of(count=1000, twice=0.0):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"group": np.arange(count) // 4, "eye": np.arange(count) // 2})
    table["part"] = np.where(table.group % 5 == 0, "reserved", "open")
    table["digest"] = [rng.bytes(32).hex() for _ in range(count)]
    return Dealer(table, 0.2, twice, rng), Tally(count)


def deal(dealer, tally, grader, count, ranked=()):
    rows = []
    while len(rows) < count and (row := dealer.deal(tally, grader, [], ranked)) is not None:
        tally.add(row, grader, is_label=True, is_ungradable=False)
        rows.append(row)
    return np.array(rows)


def test_test_images_are_mixed_in_at_their_share_and_in_no_rhythm():
    dealer, tally = dealer_of()
    ranked = np.flatnonzero(dealer.is_training)[::-2]
    rows = deal(dealer, tally, "A", 200, ranked)
    is_test = dealer.is_test[rows]
    assert abs(is_test.sum() - 40) <= 3
    assert len(set(np.diff(np.flatnonzero(is_test)))) > 4
    assert len(set(dealer.groups[rows[is_test]])) == is_test.sum()
    assert list(rows[~is_test]) == list(ranked[: (~is_test).sum()])


def test_every_image_is_dealt_and_the_chosen_share_to_a_second_grader():
    dealer, tally = dealer_of(twice=0.3)
    assert sorted(deal(dealer, tally, "A", 2000)) == list(range(1000))
    assert 260 < len(deal(dealer, tally, "B", 2000)) < 340
    assert len(deal(dealer, tally, "C", 2000)) == 0
