"""What is graded on a photograph: findings, classes and grades.

A target's kind decides, here alone, how it is learned and called. Three forms of it are in use:

- Its *value* for an image is text, such as "1", "glaucoma" or "3".
- Its *labels* are columns of 1, 0 or NaN for unknown. A finding has one, and a class or a grade has
  one for each value, named NAME=VALUE. Predictions and measures are by label.
- Its *outputs* are the columns that a model learns. They are its labels, except for a grade.

A target `by_patient` says only that some photograph of the patient shows it. Its value stands on all of
them, and the patient's worst photograph answers for it.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

UNGRADABLE = "ungradable"
# How a column of quality stands among a cohort's subgroups.
QUALITY_LEVELS = {1: "good enough", 0: "poor"}
# A weak model's expected grades are mostly noise, which is not to be spread far.
_MOST_SPREADING = 1.25
_MEANS_NO = ("0", "no", "negative", "absent", "false", "control")
_MEANS_HEALTHY = re.compile(r"(normal|healthy)( fundus| eye)?|n|none|no .+")


def _is_disease(name: str) -> bool:
    return not _MEANS_HEALTHY.fullmatch(name.casefold().replace("_", " ").strip())


@dataclass(frozen=True)
class Finding:
    """Present or absent, whatever else the image shows."""

    kind: ClassVar[str] = "finding"
    has_threshold: ClassVar[bool] = True
    name: str
    values: tuple[str, ...] = field(default=("0", "1"), init=False, repr=False)
    by_patient: bool = False

    @property
    def labels(self) -> list[str]:
        return [self.name]

    @property
    def output_count(self) -> int:
        return 1

    def to_labels(self, values: pd.Series) -> np.ndarray:
        return values.map({"0": 0.0, "1": 1.0}).to_numpy(float)[:, None]

    def to_outputs(self, labels: np.ndarray) -> np.ndarray:
        return labels

    def probabilities(self, outputs: np.ndarray) -> np.ndarray:
        return outputs

    def calls(self, outputs: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
        return outputs >= thresholds

    def pathologies(self) -> list[bool]:
        return [_is_disease(self.name)]

    def referable(self) -> list[bool]:
        return self.pathologies()

    def severities(self) -> list[int]:
        return [1 if _is_disease(self.name) else -1]

    def explaining_outputs(self) -> list[int]:
        return [0]


@dataclass(frozen=True)
class Classes:
    """Exactly one of several values."""

    kind: ClassVar[str] = "class"
    has_threshold: ClassVar[bool] = False
    name: str
    values: tuple[str, ...]
    by_patient: bool = False

    @property
    def labels(self) -> list[str]:
        return [f"{self.name}={value}" for value in self.values]

    @property
    def output_count(self) -> int:
        return len(self.values)

    def to_labels(self, values: pd.Series) -> np.ndarray:
        places = pd.Index(self.values).get_indexer(values.astype(object))
        one_hot = places[:, None] == np.arange(len(self.values))
        return np.where(places[:, None] >= 0, one_hot, np.nan)

    def to_outputs(self, labels: np.ndarray) -> np.ndarray:
        return labels

    def probabilities(self, outputs: np.ndarray) -> np.ndarray:
        positive = outputs.clip(1e-12)
        return positive / positive.sum(1, keepdims=True)

    def calls(self, outputs: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
        return outputs.argmax(1)[:, None] == np.arange(len(self.values))

    def pathologies(self) -> list[bool]:
        return [_is_disease(value) and value.casefold() not in _MEANS_NO for value in self.values]

    def referable(self) -> list[bool]:
        return self.pathologies()

    def severities(self) -> list[int]:
        return list(map(int, self.pathologies()))

    def explaining_outputs(self) -> list[int]:
        return list(range(len(self.values)))


@dataclass(frozen=True)
class Grade(Classes):
    """One of several values, from the mildest up. Its outputs are "at least each value but the first"."""

    kind: ClassVar[str] = "grade"
    refer_from: str | None = None

    @property
    def output_count(self) -> int:
        return len(self.values) - 1

    def to_outputs(self, labels: np.ndarray) -> np.ndarray:
        return 1 - labels.cumsum(1)[:, :-1]

    def probabilities(self, outputs: np.ndarray) -> np.ndarray:
        # Each output is calibrated alone, so one may exceed that of a milder grade.
        at_least = np.sort(outputs)[:, ::-1]
        return np.abs(np.diff(at_least, prepend=1, append=0))

    def calls(self, outputs: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
        """By the expected grade, which is seldom far off, as the likeliest one can be."""
        passed = outputs.sum(1, keepdims=True) > self.cut_points(thresholds)
        return passed.sum(1, keepdims=True) == np.arange(len(self.values))

    def cut_points(self, thresholds: np.ndarray) -> np.ndarray:
        """The expected grades from which each next grade is called. Thresholds of 0.5 round."""
        return np.arange(self.output_count) + thresholds

    def thresholds_for(self, outputs: np.ndarray, truth: np.ndarray) -> np.ndarray:
        """Expected grades huddle around their mean, and rounding would seldom call the extremes.

        These thresholds spread them as widely as the true grades, which also gives the best kappa.
        """
        known, halves = ~np.isnan(truth).any(1), np.arange(self.output_count) + 0.5
        expected, true = outputs[known].sum(1), truth[known].sum(1)
        if len(set(true)) < 2:
            return np.full(self.output_count, 0.5)
        narrowing = np.clip(expected.std() / true.std(), 1 / _MOST_SPREADING, 1)
        return 0.5 + (1 - narrowing) * (true.mean() - halves)

    def pathologies(self) -> list[bool]:
        return [place > 0 for place in range(len(self.values))]

    def referable(self) -> list[bool]:
        """Screening refers from moderate disease, the third value of five. A short scale has fewer."""
        usual = min(2, len(self.values) // 2)
        first = self.values.index(self.refer_from) if self.refer_from else usual
        return [place >= first for place in range(len(self.values))]

    def severities(self) -> list[int]:
        return list(range(len(self.values)))

    def explaining_outputs(self) -> list[int]:
        return [0, *range(self.output_count)]


Target = Finding | Classes | Grade


class Targets(tuple[Target, ...]):
    """A study's targets. Their labels stand side by side in one table, as do their outputs."""

    @classmethod
    def findings(cls, names: Iterable[str]) -> Self:
        return cls(map(Finding, names))

    @classmethod
    def from_records(cls, records: Iterable[Mapping[str, Any]]) -> Self:
        def target(kind: str, values: list[str], **fields: Any) -> Target:
            if kind == Finding.kind:
                return Finding(**fields)
            return {Classes.kind: Classes, Grade.kind: Grade}[kind](values=tuple(values), **fields)

        return cls(target(**record) for record in records)

    def records(self) -> list[dict[str, Any]]:
        return [{"kind": target.kind} | asdict(target) for target in self]

    @property
    def names(self) -> list[str]:
        return [target.name for target in self]

    @property
    def labels(self) -> list[str]:
        return [label for target in self for label in target.labels]

    def columns(self) -> Iterator[tuple[Target, slice, slice]]:
        """Each target, with its columns among the labels and among the outputs."""
        label = output = 0
        for target in self:
            labels = slice(label, label := label + len(target.labels))
            yield target, labels, slice(output, output := output + target.output_count)

    def to_labels(self, values: pd.DataFrame) -> pd.DataFrame:
        parts = (target.to_labels(values[target.name]) for target in self)
        return pd.DataFrame(_side_by_side(parts, len(values)), values.index, self.labels)

    def to_outputs(self, labels: np.ndarray) -> np.ndarray:
        parts = (target.to_outputs(labels[:, own]) for target, own, _ in self.columns())
        return _side_by_side(parts, len(labels))

    def probabilities(self, outputs: np.ndarray) -> np.ndarray:
        """Each label's probability, from each output's."""
        parts = (target.probabilities(outputs[:, own]) for target, _, own in self.columns())
        return _side_by_side(parts, len(outputs))

    def calls(self, outputs: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
        """Whether each label is predicted, from each output's probability."""
        parts = (each.calls(outputs[:, own], thresholds[own]) for each, _, own in self.columns())
        return _side_by_side(parts, len(outputs)).astype(bool)

    def thresholded_outputs(self) -> np.ndarray:
        return np.array([t.has_threshold for t in self for _ in range(t.output_count)], bool)

    def finding_labels(self) -> np.ndarray:
        return np.array([t.has_threshold for t in self for _ in t.labels], bool)

    def patient_outputs(self) -> np.ndarray:
        return np.array([t.by_patient for t in self for _ in range(t.output_count)], bool)

    def scored_labels(
        self, labels: np.ndarray, probabilities: np.ndarray, groups: np.ndarray
    ) -> np.ndarray:
        """`labels`, with each patient's left only on the photograph that the model finds worst.

        So a patient counts once, and a healthy fellow eye is no miss.
        """
        labels = labels.copy()
        for target, own, _ in self.columns():
            if target.by_patient:
                severity = pd.Series(probabilities[:, own] @ target.severities())
                worst = severity.groupby(bags_of(groups, labels[:, own])).idxmax()
                labels[~severity.index.isin(worst), own] = np.nan
        return labels

    def pathologies(self) -> np.ndarray:
        """Which labels stand for something other than a healthy eye."""
        return np.array([each for target in self for each in target.pathologies()], bool)

    def referable(self) -> np.ndarray:
        """Which labels, when they are called, send a patient to a specialist."""
        return np.array([each for target in self for each in target.referable()], bool)

    def explaining_outputs(self) -> list[int]:
        """For each label, the output whose heat map shows the evidence for it."""
        return [own.start + n for t, _, own in self.columns() for n in t.explaining_outputs()]


def bags_of(groups: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Number the sets of photographs that share one patient's label. Another visit's may differ."""
    return np.unique(
        np.column_stack([groups, np.nan_to_num(labels, nan=-1)]), axis=0, return_inverse=True
    )[1]


def _side_by_side(parts: Iterable[np.ndarray], rows: int) -> np.ndarray:
    return np.hstack([np.zeros((rows, 0)), *parts])
