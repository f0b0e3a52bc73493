"""Which photograph a grader sees next: a chosen one, one for the test part, or a second opinion.

The kind is drawn at random each time, so that no rhythm gives an image's part away.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from deepreap.labelling.selection import pool_rows, random_order

_MOST_FOR_TEST = 0.5
# The test part makes up for a shortfall over about this many images.
_CATCHING_UP = 10
# While second opinions are due, at least this share of a grader's images are such.
_LEAST_SECOND = 0.25


class Tally:
    """Who has answered for each photograph. Photographs are known by their rows."""

    def __init__(self, count: int) -> None:
        self.count = count
        # How many graders said something of each, and whether that was a label.
        self.opinions, self.has_label = np.zeros(count, int), np.zeros(count, bool)
        self.was_shown = np.zeros(count, bool)
        self._answered: dict[str, np.ndarray] = {}
        self.graded_by: defaultdict[str, set[int]] = defaultdict(set)

    def graders(self) -> list[str]:
        return list(self._answered)

    def answered_by(self, grader: str) -> np.ndarray:
        return self._answered.setdefault(grader, np.zeros(self.count, bool))

    def add(self, row: int, grader: str, is_label: bool, is_ungradable: bool) -> None:
        """An answer that is neither, such as a skip, leaves the photograph to other graders."""
        self.answered_by(grader)[row] = self.was_shown[row] = True
        self.has_label[row] |= is_label
        if (is_label or is_ungradable) and row not in self.graded_by[grader]:
            self.graded_by[grader].add(row)
            self.opinions[row] += 1


def graded_twice(digests: Iterable[str], share: float) -> np.ndarray:
    """The lot is another stretch of the checksum than the one that reserves test images."""
    return np.array([int(digest[8:16], 16) / 16**8 < share for digest in digests], bool)


@dataclass
class Dealer:
    """`photographs` has each row's `part`, `group`, `eye` and `digest`."""

    photographs: pd.DataFrame
    test_fraction: float
    twice_share: float
    rng: np.random.Generator

    def __post_init__(self) -> None:
        table = self.photographs
        self.eyes, self.groups = table.eye.to_numpy(), table.group.to_numpy()
        self.is_training = table.part.isin(["train", "open"]).to_numpy()
        self.is_test = table.part.isin(["test", "reserved"]).to_numpy()
        self._is_twice = graded_twice(table.digest, self.twice_share)
        self._shuffled = random_order(self.groups, self.rng)
        # Until the model is ready, the images that it will hold come first.
        training = np.flatnonzero(self.is_training)
        pool = training[pool_rows(np.zeros(len(training), bool), self.eyes[training])]
        self._unranked = np.r_[pool, np.setdiff1d(training, pool)]

    def _test_chance(self, is_taken: np.ndarray) -> float:
        tested, trained = (is_taken & self.is_test).sum(), (is_taken & self.is_training).sum()
        shortfall = self.test_fraction * (tested + trained) - tested
        most = max(_MOST_FOR_TEST, self.test_fraction)
        return float(np.clip(self.test_fraction + shortfall / _CATCHING_UP, 0, most))

    def deal(
        self,
        tally: Tally,
        grader: str,
        held: Collection[int],
        ranked: Sequence[int],
        wished: Callable[[np.ndarray], int | None] = lambda allowed: None,
    ) -> int | None:
        """`held` rows are before some grader now. `wished` may pick among the training images first."""
        is_held = np.zeros(tally.count, bool)
        is_held[list(held)] = True
        free = (self.is_training | self.is_test) & ~is_held & ~tally.answered_by(grader)
        fresh, is_taken = free & (tally.opinions == 0), tally.has_label | is_held
        new_eye = fresh & ~np.isin(self.eyes, self.eyes[is_taken])
        new_patient = fresh & ~np.isin(self.groups, self.groups[is_taken])

        def first(order: Sequence[int] | np.ndarray, allowed: np.ndarray) -> int | None:
            rows = np.asarray(order, int)
            return next(iter(rows[allowed[rows]][:1].tolist()), None)

        def second() -> int | None:
            return first(self._shuffled, free & self._is_twice & (tally.opinions == 1))

        def test() -> int | None:
            row = first(self._shuffled, new_patient & self.is_test)
            return first(self._shuffled, new_eye & self.is_test) if row is None else row

        def training() -> int | None:
            allowed = new_eye & self.is_training
            row = wished(allowed)
            return first(np.r_[ranked, self._unranked], allowed) if row is None else row

        kinds = [training, test, second, lambda: first(self._shuffled, fresh)]
        if self.rng.random() < self._test_chance(is_taken):
            kinds.insert(0, test)
        if self.rng.random() < max(_LEAST_SECOND, self.twice_share):
            kinds.insert(0, second)
        return next((row for kind in kinds if (row := kind()) is not None), None)
