"""Keep an image's calls to what can be true together, as the training labels show it."""

from typing import Any, NamedTuple, Self

import numpy as np

from deepreap.cohort.targets import Targets

# Sheets have slips, so this share of the images may go against a rule.
_SLIPS = 0.02
# Two rare diseases may never meet by chance. With this many meetings expected, that is unlikely.
_LEAST_EXPECTED = 3
_LEAST_IMAGES = 20


class Coherence(NamedTuple):
    # (labels, labels): the pairs that are never called together.
    excludes: np.ndarray
    # Whether every image gets some finding.
    needs_one: bool
    # Whether a disease stands against a healthy finding, however sure that is.
    disease_first: bool

    @classmethod
    def of(cls, labels: np.ndarray, targets: Targets, disease_first: bool = False) -> Self:
        is_finding, is_disease = targets.finding_labels(), targets.pathologies()
        present, known = (labels == 1).astype(float), (~np.isnan(labels)).astype(float)
        # For each pair, among the images for which both are known.
        together, cases, images = present.T @ present, present.T @ known, known.T @ known
        expected = cases * cases.T / np.maximum(images, 1)
        counts = present[known[:, is_finding].all(1)][:, is_finding].sum(1)
        is_telling = len(counts) >= _LEAST_IMAGES and is_finding.sum() > 1
        needs_one = bool(is_telling and np.mean(counts == 0) <= _SLIPS)

        is_evident = expected >= _LEAST_EXPECTED
        if needs_one and counts.max() == 1:
            # Each image has one diagnosis, so that holds for the rarest too.
            is_evident |= np.outer(is_finding, is_finding)
        excludes = is_evident & (together <= _SLIPS * expected)
        # A normal eye has no disease, unless the sheet clearly means something else by the word.
        is_contrary = np.outer(_is_whole_eyes_health(targets), is_disease)
        excludes |= (is_contrary | is_contrary.T) & (together <= 1 + expected / 4)
        excludes &= is_finding | is_finding[:, None]
        np.fill_diagonal(excludes, False)
        return cls(excludes, needs_one, disease_first)

    def record(self, targets: Targets) -> dict[str, Any]:
        pairs = np.array(targets.labels, object)[np.argwhere(np.triu(self.excludes))]
        return self._asdict() | {"excludes": pairs.tolist()}

    @classmethod
    def from_record(cls, record: dict[str, Any], targets: Targets) -> Self:
        excludes = np.zeros((len(targets.labels),) * 2, bool)
        for pair in record["excludes"]:
            first, second = map(targets.labels.index, pair)
            excludes[first, second] = excludes[second, first] = True
        return cls(excludes, record["needs_one"], record["disease_first"])

    def settle(
        self, calls: np.ndarray, probabilities: np.ndarray, thresholds: np.ndarray, targets: Targets
    ) -> np.ndarray:
        """Call the findings again, the most worthwhile first, unless an earlier call rules one out.

        `probabilities` and `thresholds` are the findings'. The calls of grades and classes stand.
        """
        findings, images = np.flatnonzero(targets.finding_labels()), np.arange(len(calls))
        # What a call is expected to add to sensitivity plus specificity, at a balanced threshold.
        worth = (probabilities - thresholds) / (thresholds * (1 - thresholds) + 1e-9)
        goes_first = calls[:, findings] & targets.pathologies()[findings] & self.disease_first
        settled, has_one = calls.copy(), np.zeros(len(calls), bool)
        settled[:, findings] = False
        for labels in findings[np.lexsort((-worth, ~goes_first))].T:
            is_wanted = calls[images, labels] | (self.needs_one & ~has_one)
            is_called = is_wanted & ~(settled & self.excludes[labels]).any(1)
            settled[images, labels] = is_called
            has_one |= is_called
        return settled


def _is_whole_eyes_health(targets: Targets) -> np.ndarray:
    """A finding such as "normal". One such as "no drusen" says nothing of other diseases."""
    is_partial = [label.casefold().replace("_", " ").startswith("no ") for label in targets.labels]
    return targets.finding_labels() & ~targets.pathologies() & ~np.array(is_partial)
