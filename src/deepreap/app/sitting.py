"""What the page's three screens for grading show, and what becomes of an answer."""

import hmac
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from deepreap.app.hands import Hands
from deepreap.app.live_model import Encode, Known, LiveModel
from deepreap.app.study import Study
from deepreap.cohort.gradings import disputed, opinions
from deepreap.cohort.groups import join_groups
from deepreap.cohort.store import Answer, not_undone
from deepreap.cohort.targets import UNGRADABLE
from deepreap.errors import UserError
from deepreap.io.photograph import Photograph
from deepreap.labelling.dealing import Dealer
from deepreap.models.frozen import closed_form_head
from deepreap.seeds import generator

Screen = Literal["grade", "adjudicate", "review"]
# The photograph on the screen, and the next, which the browser loads meanwhile.
HAND = 2
_MOST_OTHERS = 8
_MOST_REVIEWED = 50
# "More like this" brings so many images. They come among others, since a run of like images would
# show that the first was no test image.
_LIKE_IMAGES, _LIKE_CHANCE = 4, 0.6


@dataclass
class _Desk:
    """What the server remembers of one grader until it stops."""

    # The row that each of the next chosen images should be like.
    wishes: list[int] = field(default_factory=list)
    skipped: set[tuple[Screen, int]] = field(default_factory=set)
    # The rows to review, with the target that is in doubt.
    suspects: dict[int, str] = field(default_factory=dict)


class Sitting:
    def __init__(self, study: Study, encoder: Callable[[], Encode], threads: int = 1) -> None:
        self.study, table, settings = study, study.photographs, study.settings
        self._rng = generator(settings.seed, "dealing", study.store_rows)
        self.dealer = Dealer(
            table, settings.test_fraction, settings.labelling.graded_twice, self._rng
        )
        self.model = LiveModel(
            table[self.dealer.is_training], closed_form_head(settings), encoder, self.known, threads
        )
        self._hands, self._desks = Hands(study.folder), dict[str, _Desk]()
        self._digests, self._row_of_name = list(table.digest), pd.Series(table.index, table.image)
        # A checksum would tell the image's part, and a row's number the order of the files' names.
        secret = secrets.token_bytes(16)
        self._ids = [hmac.digest(secret, d.encode(), "sha256")[:9].hex() for d in self._digests]
        self._row_of_id = {name: row for row, name in enumerate(self._ids)}
        named_eyes = table.patient.astype(object) + " " + table.side.astype(object)
        self._same_eye = join_groups([table.eye.to_numpy(), named_eyes.to_numpy()])

    def row(self, picture_id: str) -> int:
        if picture_id not in self._row_of_id:
            raise UserError("This study has no such photograph. Reload the page.")
        return self._row_of_id[picture_id]

    def photograph(self, row: int) -> Photograph:
        return Photograph("", self.study.photographs.source[row], self._digests[row])

    def _rows(self, digests: list[str] | set[str]) -> list[int]:
        return [self.study.row_of[each] for each in digests if each in self.study.row_of]

    def known(self) -> Known:
        """All that the model is told. No test image is in it."""
        with self.study.lock:
            spent, answers = self.study.tally.was_shown.copy(), self.study.store_rows
        spent[self._rows(self._hands.of_all())] = True
        training = self.model.photographs
        cohort = self.study.cohort()
        labels = cohort.labels.loc[training.image].to_numpy()
        return Known(cohort.targets, labels, spent[training.index], answers)

    def _desk(self, grader: str) -> _Desk:
        return self._desks.setdefault(grader, _Desk())

    def _deal(self, grader: str, held: list[int]) -> int | None:
        study, desk = self.study, self._desk(grader)

        def wished(allowed: np.ndarray) -> int | None:
            if desk.wishes and self._rng.random() < _LIKE_CHANCE:
                return self.model.most_like(desk.wishes.pop(), allowed)
            return None

        row = self.dealer.deal(
            study.tally, grader, {*held, *study.in_batches}, self.model.ranked, wished
        )
        if row is not None:
            return row
        # Last come those of a batch that is still blank, and those skipped in an earlier sitting.
        own = {e.digest: e.kind for e in not_undone(study.answers) if e.grader == grader}
        skipped = self._rows([digest for digest, kind in own.items() if kind == "skip"])
        waiting = [row for row in sorted(study.in_batches) if self._digests[row] not in own]
        left = [
            row
            for row in waiting + skipped
            if row not in held
            and not study.tally.opinions[row]
            and ("grade", row) not in desk.skipped
        ]
        return left[0] if left else None

    def _to_grade(self, grader: str, answered: int | None, first: int | None) -> list[int]:
        with self.study.lock:
            tally, others = self.study.tally, self._rows(self._hands.of_all(but=grader))
            kept = [
                row
                for row in self._rows(self._hands.of(grader))
                if row not in (answered, first)
                and not (tally.answered_by(grader)[row] and tally.opinions[row])
            ]
            rows = ([] if first is None else [first]) + kept
            while len(rows) < HAND and (row := self._deal(grader, rows + others)) is not None:
                rows.append(row)
            self._hands.keep(grader, [self._digests[row] for row in rows])
        return rows

    def _card(self, row: int, **shown: Any) -> dict[str, Any]:
        others = np.flatnonzero(self._same_eye == self._same_eye[row])
        ids = sorted(self._ids[other] for other in others if other != row)
        return {"id": self._ids[row], "others": ids[:_MOST_OTHERS], **shown}

    def _ruled(self) -> set[int]:
        answers = not_undone(self.study.answers)
        return set(self._rows({each.digest for each in answers if each.kind == "ruling"}))

    def _find_suspects(self) -> dict[int, str]:
        if (opinion := self.model.opinion()) is None:
            return {}
        target_of = {label: each.name for each in opinion.images.targets for label in each.labels}
        ruled = self._ruled()
        worst = opinion.suspects().drop_duplicates("image")
        rows = self._row_of_name[worst.image].to_numpy()
        found = [(int(r), target_of[label]) for r, label in zip(rows, worst.label, strict=True)]
        return dict([each for each in found if each[0] not in ruled][:_MOST_REVIEWED])

    def _to_rule_on(
        self, grader: str, screen: Screen, first: int | None
    ) -> tuple[list[dict[str, Any]], int]:
        """Cards with what stands and how graders voted, but not who voted how."""
        cohort, desk, names = self.study.cohort(), self._desk(grader), self.study.photographs.image
        if screen == "adjudicate":
            differs = disputed(cohort.gradings)
            doubts = {
                int(self._row_of_name[image]): list(differs.columns[own])
                for image, own in zip(differs.index, differs.to_numpy(), strict=True)
                if image in self._row_of_name
            }
            # Not in the order of the files' names, which may tell their parts.
            rows = sorted(doubts, key=lambda row: self._digests[row][::-1])
        else:
            doubts = {row: [name] for row, name in desk.suspects.items()}
            ruled = self._ruled()
            rows = [row for row in doubts if row not in ruled]
        rows = [row for row in rows if (screen, row) not in desk.skipped and row != first]
        rows = ([] if first is None else [first]) + rows
        said = opinions(cohort.gradings).droplevel("grader")

        def card(row: int) -> dict[str, Any]:
            own = said[said.index == names[row]]
            return self._card(
                row,
                said=cohort.values.loc[names[row]].dropna().to_dict(),
                votes={name: own[name].value_counts().to_dict() for name in own},
                ungradable_votes=int(own.eq(UNGRADABLE).any(axis=1).sum()),
                doubts=doubts.get(row, []),
            )

        return list(map(card, rows[:HAND])), len(rows)

    def _hand(
        self, grader: str, screen: Screen, answered: int | None = None, first: int | None = None
    ) -> dict[str, Any]:
        if screen == "grade":
            rows = self._to_grade(grader, answered, first)
            done = len(self.study.tally.graded_by[grader])
            hand = {"cards": list(map(self._card, rows[:HAND])), "count": done}
        else:
            cards, left = self._to_rule_on(grader, screen, first)
            hand = {"cards": cards, "count": left}
        self.model.wake()
        return hand

    def open(self, grader: str, screen: Screen) -> dict[str, Any]:
        """The `cards` to show, and a `count`: of the grader's images, or of the images left to rule on."""
        self.study.follow_store()
        desk = self._desk(grader)
        if screen != "grade":
            desk.skipped -= {each for each in desk.skipped if each[0] == screen}
        if screen == "review":
            desk.suspects = self._find_suspects()
        return self._hand(grader, screen)

    def _check(self, said: dict[str, str]) -> None:
        if not self.study.has_targets:
            raise UserError("The study has no targets yet. Reload the page.")
        values = {target.name: target.values for target in self.study.targets}
        for name, value in said.items():
            if value not in values.get(name, ()):
                raise UserError(f"The study has no target {name!r} with the value {value!r}.")

    def answer(
        self, grader: str, screen: Screen, row: int, skip: bool, more: bool, **given: Any
    ) -> dict[str, Any]:
        """Keep an answer, and only then give the next cards. `given` are fields of `Answer`."""
        self._check(given["said"])
        # A ruling that says nothing settles nothing.
        skip = skip or (screen != "grade" and not given["said"] and not given["ungradable"])
        if skip:
            given |= {"said": {}, "ungradable": False}
        elif given["ungradable"]:
            given |= {"said": {}}
        kind: Any = "skip" if skip else "grading" if screen == "grade" else "ruling"
        # To pass over a ruling leaves the grader's own grading as it is, so only its note is kept.
        if screen == "grade" or not skip or given["note"]:
            name = self.study.photographs.image[row]
            self.study.add(Answer(kind, grader, self._digests[row], name, **given))
        desk = self._desk(grader)
        if skip:
            desk.skipped.add((screen, row))
        if more:
            desk.wishes = [row] * _LIKE_IMAGES
        return self._hand(grader, screen, answered=row)

    def undo(self, grader: str, screen: Screen, token: str) -> dict[str, Any]:
        """Withdraw the grader's last answer of this screen's kind, and show its photograph again."""
        kinds = ("grading", "skip") if screen == "grade" else ("ruling",)
        with self.study.lock:
            self.study.follow_store()
            answers = self.study.answers
            # The same request may come twice, if its reply was lost.
            repeated = {each.undoes for each in answers if each.token == token}
            own = [each for each in answers if each.token in repeated] or [
                each for each in not_undone(answers) if each.grader == grader and each.kind in kinds
            ]
            if not own:
                raise UserError("There is nothing to undo.")
            last = own[-1]
            self.study.add(
                Answer("undo", grader, last.digest, last.image, undoes=last.token, token=token)
            )
        self._desk(grader).wishes = []
        hand = self._hand(grader, screen, first=self.study.row_of[last.digest])
        hand["cards"][0] |= {"said": last.said, "note": last.note}
        return hand
