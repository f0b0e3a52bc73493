"""A study as the grading page sees it: its photographs and parts, and the store as it grows."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np

from deepreap.api.cohorts import complete
from deepreap.cohort.batch_folders import filled_sheets, make_labelling_folder, with_a_grader
from deepreap.cohort.cohort import Cohort
from deepreap.cohort.describing import describe_draft
from deepreap.cohort.gradings import NO_GRADER, with_answers
from deepreap.cohort.parts import grouped_split
from deepreap.cohort.reading.drafting import read_draft
from deepreap.cohort.reading.stored import DECLARED, stored_targets
from deepreap.cohort.sources import find_images
from deepreap.cohort.store import PAGE, Answer, Store, not_undone, standing
from deepreap.cohort.targets import UNGRADABLE, Target, Targets
from deepreap.errors import UserError
from deepreap.io.cells import plain
from deepreap.io.limits import MAX_LABELS
from deepreap.labelling.dealing import Tally
from deepreap.progress import announce
from deepreap.settings import Settings


class Study:
    """`cohort` has the gradings of sheets and batches. The page's own come from the store.

    Photographs are known by their rows in `photographs`, which has one of each set of identical files.
    """

    def __init__(self, cohort: Cohort, settings: Settings, folder: Path) -> None:
        self.settings, self.folder, self.store = settings, folder, Store(folder)
        self.lock = threading.RLock()
        self._from_sheets, self._are_targets_kept = cohort, False
        # Of identical files, one that a sheet has graded stands for all.
        table = cohort.photographs.reset_index()
        is_graded = table.image.isin(cohort.gradings.index.get_level_values("image"))
        table = table.iloc[np.argsort(~is_graded.to_numpy(), kind="stable")]
        self.photographs = table.drop_duplicates("digest").sort_index().reset_index(drop=True)
        self.row_of = {digest: row for row, digest in enumerate(self.photographs.digest)}
        self._names = list(self.photographs.image)
        # All rows of the store, and those of the page that are about a photograph here.
        self.store_rows, self.answers = 0, list[Answer]()
        self.tally = self._tally_of_sheets()
        self.follow_store()
        whole = self.cohort()
        parts = grouped_split(
            whole.photographs, whole.labels, settings.test_fraction, settings.seed, folder
        )
        self.photographs["part"] = parts[self.photographs.image].to_numpy()
        self.in_batches = {self.row_of[each] for each in with_a_grader(folder) & set(self.row_of)}

    @classmethod
    def read(cls, settings: Settings, folder: Path) -> Self:
        """Check every file and find the repeated eyes, as the workflow does, and with its cache."""
        listing = find_images(settings)
        draft = read_draft(listing, settings, filled_sheets(folder), Store(folder), with_page=False)
        cohort = complete(draft, settings, for_training=False).cohort
        make_labelling_folder(folder)
        study = cls(cohort, settings, folder)
        announce(describe_draft(replace(draft, cohort=study.cohort())))
        return study

    @property
    def targets(self) -> Targets:
        return self._from_sheets.targets

    @property
    def has_targets(self) -> bool:
        """A class that a setting names may have no values yet."""
        return bool(self.targets) and all(len(target.values) > 1 for target in self.targets)

    def _tally_of_sheets(self) -> Tally:
        tally, cohort = Tally(len(self.photographs)), self._from_sheets
        is_ungradable = cohort.gradings.eq(UNGRADABLE).any(axis=1).to_numpy()
        digests = cohort.photographs.digest[cohort.gradings.index.get_level_values("image")]
        graders = cohort.gradings.index.get_level_values("grader")
        for digest, grader, refused in zip(digests, graders, is_ungradable, strict=True):
            tally.add(self.row_of[digest], grader, not refused, refused)
        return tally

    def follow_store(self) -> bool:
        """Take in the store's new rows, whichever server wrote them. Return whether there were any."""
        with self.lock:
            rows = self.store.answers(after=self.store_rows)
            self.store_rows += len(rows)
            new = [each for each in rows if each.source == PAGE and each.digest in self.row_of]
            self.answers = [*self.answers, *new] if new else self.answers
            if any(each.kind == "undo" for each in new):
                self.tally, new = self._tally_of_sheets(), not_undone(self.answers)
            for each in new:
                if each.kind != "ruling":
                    self.tally.add(
                        self.row_of[each.digest], each.grader, bool(each.said), each.ungradable
                    )
            return bool(rows)

    def add(self, answer: Answer) -> None:
        """It is on the disk when this returns."""
        with self.lock:
            if not self._are_targets_kept:
                self.declare([])
            self.store.add([answer])
            self.follow_store()

    def cohort(self) -> Cohort:
        """With all answers so far. The work is done outside the lock, so that no grader waits for it."""
        with self.lock:
            cohort, answers = self._from_sheets, self.answers
        named = ((self._names[self.row_of[each.digest]], each) for each in standing(answers))
        return replace(cohort, gradings=with_answers(cohort.gradings, cohort.targets, named))

    def spelling_of(self, grader: str) -> str:
        """So that "grader a" is not taken for a second opinion on "Grader A"."""
        with self.lock:
            known = [name for name in self.tally.graders() if name != NO_GRADER]
        return next((name for name in known if plain(name) == plain(grader)), grader)

    def _take_targets(self, new: Sequence[Target]) -> Targets:
        targets = {target.name: target for target in self.targets}
        for target in new:
            own = targets.get(target.name)
            if own is None or (own.kind == target.kind and len(own.values) < 2):
                targets[target.name] = target
        return Targets(targets.values())

    def _use_targets(self, targets: Targets) -> None:
        gradings = self._from_sheets.gradings.reindex(columns=targets.names).astype(object)
        self._from_sheets = replace(self._from_sheets, targets=targets, gradings=gradings)

    def follow_targets(self) -> None:
        """Another server may have been given the first targets."""
        with self.lock:
            if not self.has_targets:
                self._use_targets(self._take_targets(stored_targets(self.store.targets())))

    def declare(self, new: Sequence[Target]) -> None:
        """Add targets, or give a class its values. The store keeps them, with the scales of all others."""
        with self.lock:
            self.follow_targets()
            for target in new:
                own = next((t for t in self.targets if plain(t.name) == plain(target.name)), None)
                if own and (own.name != target.name or len(own.values) > 1):
                    raise UserError(f"There is a target {own.name!r} already.")
                if own and not set(own.values) <= set(target.values):
                    raise UserError(f"{own.name!r} must keep the value {own.values[0]!r}.")
            if len(targets := self._take_targets(new)) > MAX_LABELS:
                raise UserError(f"There may be at most {MAX_LABELS} targets.")
            kept = {each["name"]: each for each in self.store.targets() if each[DECLARED]}
            declared = kept.keys() | (set(targets.names) - set(self.targets.names))
            own_records = {
                each["name"]: each | {DECLARED: each["name"] in declared}
                for each in targets.records()
            }
            self.store.set_targets(list((kept | own_records).values()))
            self._use_targets(targets)
            self._are_targets_kept = True
