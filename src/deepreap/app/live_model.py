"""The model that learns while graders work. It is only ever handed training images.

Two threads serve it, so that no answer waits for either. One runs the backbone and builds the
kernel, and the other refits the head and ranks the images after each answer.
"""

import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from deepreap.app.pictures import is_unchanged
from deepreap.cohort.dataset import LEAST_GROUPS, Dataset
from deepreap.cohort.inspection import photographs_in
from deepreap.cohort.targets import Targets
from deepreap.errors import UserError
from deepreap.evaluation.learning_curve import Curve, learning_curve
from deepreap.io.errors import UnreadableImage
from deepreap.io.photograph import Photograph
from deepreap.labelling.selection import pool_kernel, pool_rows, rank
from deepreap.labelling.suspects import rank_labels
from deepreap.models.head import KernelRidgeHead
from deepreap.models.shared_kernel import SharedKernel
from deepreap.progress import announce

# Enough for several graders, until the next ranking is there.
_RANKED = 20
# While the backbone pass runs, the kernel is built at this many images, and at each fourfold.
_FIRST_KERNEL = 200
# It is built anew once it lacks this many labelled images, or this share of those that it should hold.
_MISSED_LABELS, _MISSED_SHARE = 25, 0.2
_CHUNK = 16
# After an answer, the processor is first left to the browser, which is showing the next photograph.
_GIVING_WAY_SECONDS = 0.08

Encode = Callable[[Photograph], np.ndarray]


class Known(NamedTuple):
    """What graders have said of the training images, by row of the model's own table."""

    targets: Targets
    labels: np.ndarray
    # Shown, or about to be, with no label to show for it.
    spent: np.ndarray
    # How many rows the store had.
    answers: int


@dataclass(frozen=True)
class Pool:
    """The images that the kernel holds."""

    rows: np.ndarray
    kernel: SharedKernel


@dataclass
class Opinion:
    """What the model makes of the labels that it holds. Each is judged from other patients' labels."""

    kernel: SharedKernel
    images: Dataset

    def __post_init__(self) -> None:
        model = self.kernel.fit(self.images.labels, self.images.targets)
        self._labelled = self.images[self.images.is_labelled]
        self._decisions, self._scores = model.decisions, model.left_out[self.images.is_labelled]

    def calls(self) -> pd.DataFrame:
        return self._labelled.with_labels(self._decisions.calls(self._scores)).label_table()

    def suspects(self) -> pd.DataFrame:
        return rank_labels(self._labelled, self._decisions.probabilities(self._scores))

    def curve(self, seed: int) -> Curve:
        images = self.images
        return learning_curve(self.kernel, images.targets, images.labels, images.groups, seed)


class LiveModel:
    """`photographs` are the training images, with an index of the numbers by which they are dealt.

    `encoder` is first called in the background, so that a download of weights keeps no grader waiting.
    """

    def __init__(
        self,
        photographs: pd.DataFrame,
        head: KernelRidgeHead,
        encoder: Callable[[], Encode],
        known: Callable[[], Known],
        threads: int = 1,
    ) -> None:
        self.photographs, self._head, self._encoder = photographs, head, encoder
        self._known, self._threads = known, threads
        self.groups, self._eyes = photographs.group.to_numpy(), photographs.eye.to_numpy()
        self._features: dict[int, np.ndarray] = {}
        self._unreadable: set[int] = set()
        self.pool: Pool | None = None
        self.ranked: list[int] = []
        # For the progress page: the backbone pass, the answers taken in, and what went wrong.
        self.encoded, self.wanted, self.answers = 0, len(photographs), -1
        self.problem: str | None = None
        self._to_build, self._to_rank = threading.Event(), threading.Event()
        self._is_stopped = False

    def start(self) -> None:
        for event, work in ((self._to_build, self.build), (self._to_rank, self.update)):
            threading.Thread(target=self._serve, args=(event, work), daemon=True).start()
        self.wake()

    def stop(self) -> None:
        self._is_stopped = True
        self.wake()

    def wake(self) -> None:
        self._to_build.set()
        self._to_rank.set()

    def _serve(self, event: threading.Event, work: Callable[[], None]) -> None:
        while event.wait() and not self._is_stopped:
            time.sleep(_GIVING_WAY_SECONDS)
            event.clear()
            try:
                work()
            except Exception as error:  # Grading goes on without the model, in a random order.
                if not isinstance(error, UserError | OSError):
                    traceback.print_exc()
                self.problem = f"The model has stopped, so images come in a random order. {error}"
                self.ranked = []
                announce(self.problem)
                return

    def _encode_rows(self, rows: list[int]) -> None:
        encode = self._encoder()

        def attempt(row: int, photograph: Photograph) -> None:
            try:
                self._features[row] = encode(photograph)
            except UnreadableImage, UserError:
                # One photograph may have been changed or removed. Any other cause concerns all.
                if is_unchanged(photograph):
                    raise
                self._unreadable.add(row)

        with ThreadPoolExecutor(self._threads) as workers:
            list(workers.map(attempt, rows, photographs_in(self.photographs.iloc[rows])))

    def _is_stale(self, wanted: np.ndarray, is_labelled: np.ndarray) -> bool:
        if self.pool is None:
            return len(wanted) > 0
        missed = np.setdiff1d(wanted, [*self.pool.rows, *self._unreadable])
        return (
            len(missed) > _MISSED_SHARE * len(wanted) or is_labelled[missed].sum() >= _MISSED_LABELS
        )

    def build(self) -> None:
        """Bring the kernel up to date, if it lacks too many of the images that it should hold."""
        is_labelled = ~np.isnan(self._known().labels).all(1)
        wanted = pool_rows(is_labelled, self._eyes)
        if not self._is_stale(wanted, is_labelled):
            return
        self._features = {row: self._features[row] for row in wanted if row in self._features}
        self.wanted, next_kernel = len(wanted), len(wanted) if self.pool else _FIRST_KERNEL
        for start in range(0, len(wanted), _CHUNK):
            if self._is_stopped:
                return
            done = wanted[: start + _CHUNK]
            self._encode_rows([row for row in done[start:].tolist() if row not in self._features])
            # One that is nearly whole is not worth its time.
            if len(done) == len(wanted) or next_kernel <= len(done) <= len(wanted) / 2:
                rows = np.array(sorted(self._features))
                features = np.stack([self._features[row] for row in rows])
                kernel = pool_kernel(self._head, features, self.groups[rows], self._eyes[rows])
                self.pool, next_kernel = Pool(rows, kernel), 4 * len(done)
                self._to_rank.set()
            self.encoded = len(done)

    def update(self) -> None:
        """Take in all answers so far, and rank the images."""
        if pool := self.pool:
            known = self._known()
            labels, spent = known.labels[pool.rows], known.spent[pool.rows]
            ranking = rank(pool.kernel, known.targets, labels, _RANKED, spent)
            self.ranked = self.photographs.index[pool.rows[ranking.rows]].tolist()
            self.answers = known.answers

    def most_like(self, number: int, allowed: np.ndarray) -> int | None:
        """Among the mask `allowed`. None for an image that the model does not hold, such as a test image."""
        if (pool := self.pool) is None:
            return None
        numbers = self.photographs.index[pool.rows].to_numpy()
        if number not in numbers or not allowed[numbers].any():
            return None
        likeness = pool.kernel.matrix[np.argmax(numbers == number)]
        return int(numbers[np.where(allowed[numbers], likeness, -np.inf).argmax()])

    def opinion(self) -> Opinion | None:
        """None until there are labels enough."""
        if (pool := self.pool) is None:
            return None
        known = self._known()
        labels, groups = known.labels[pool.rows], self.groups[pool.rows]
        names = self.photographs.image.to_numpy(object)[pool.rows]
        images = Dataset(names, pool.rows, labels, groups, self._eyes[pool.rows], known.targets)
        if len(set(groups[images.is_labelled])) < LEAST_GROUPS:
            return None
        return Opinion(pool.kernel, images)
