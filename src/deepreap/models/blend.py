"""The frozen learner's model for users to keep: the closed-form head and the patch head together.

The first is better at what changes a whole picture, such as a cataract, and needs fewer labels.
The second finds small lesions.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from deepreap.cohort.dataset import Dataset
from deepreap.cohort.targets import Targets
from deepreap.encoders.patches import unusual_patches
from deepreap.encoders.two_sizes import TwoSizeEncoder
from deepreap.io.arrays import read_arrays
from deepreap.io.photograph import Photograph
from deepreap.models.decisions import FAINT_SLOPE, Decisions, fit_decisions
from deepreap.models.expansion import Expansion
from deepreap.models.frozen import FrozenLearner, repeats_among
from deepreap.models.frozen_heat import frozen_cams
from deepreap.models.mixing import OutOfFold
from deepreap.models.patch_gradients import PROCESSOR, on_card
from deepreap.models.patch_head import PatchHead
from deepreap.models.patch_training import FOLDS, fit_patch_head
from deepreap.progress import announce

# In patches. It joins a lesion that lies on the border of two.
_SMOOTHING = 0.5
_BLOCK = 1024
# Of the steps' settings. The series follows a wider kernel more closely, and that needs less penalty.
_GAMMA_SHARE, _PENALTY_SHARE = 0.6, 0.25


@dataclass
class BlendedModel:
    """A score is the sum of the heads' scores. It holds nothing of any one training image."""

    closed_form: Expansion
    # None if there was no fine pass, or if the labels did not show that the head helps.
    patch_head: PatchHead | None
    decisions: Decisions

    def represent(self, inputs: np.ndarray) -> np.ndarray:
        return inputs["pooled"].astype(np.float32)

    def scores(self, inputs: np.ndarray) -> np.ndarray:
        blocks = np.split(inputs, range(_BLOCK, len(inputs), _BLOCK))
        scores = np.vstack([self.closed_form.scores(self.represent(block)) for block in blocks])
        if self.patch_head:
            for row, read in enumerate(inputs["patches"]):
                scores[row] += self.patch_head.score(read())
        return scores

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        np.savez(folder / "head.npz", **self.closed_form._asdict())
        if self.patch_head:
            np.savez(folder / "patch_head.npz", **self.patch_head._asdict())
        self.decisions.save(folder)


def _pooled(images: Dataset) -> Dataset:
    return replace(images, inputs=images.inputs["pooled"].astype(np.float32))


@dataclass
class BlendLearner:
    frozen: FrozenLearner

    @cached_property
    def encoder(self) -> TwoSizeEncoder:
        return TwoSizeEncoder(self.frozen.encoder, self.frozen.settings.patch_head.size)

    @property
    def _closed_form(self) -> FrozenLearner:
        settings, own = self.frozen.settings, self.frozen.settings.frozen
        changes = {"gamma": own.gamma * _GAMMA_SHARE, "penalty": own.penalty * _PENALTY_SHARE}
        return FrozenLearner(settings.model_copy(update={"frozen": own.model_copy(update=changes)}))

    def fit(
        self, training: Dataset, seed: int, start: Any = None, unlabelled: Dataset | None = None
    ) -> BlendedModel:
        """It never goes on from a `start`."""
        settings, judge = self.frozen.settings, OutOfFold.of(training)
        repeats = training[:0] if unlabelled is None else repeats_among(training, unlabelled)
        kernel_model = self._closed_form.fit(_pooled(training), unlabelled=_pooled(repeats))
        left_out, patch_head = [kernel_model.left_out[: len(training)]], None
        closed_form = Expansion.of(kernel_model, training.inputs["pooled"], training.groups)
        del kernel_model
        if self.encoder.fine:
            patch_head, of_patches = fit_patch_head(
                list(training.inputs["patches"]),
                training,
                settings.patch_head,
                seed,
                self.frozen.threads,
                settings.cache_dir,
                on_card() if settings.gpu else PROCESSOR,
            )
            left_out.append(of_patches)
        mix = judge.best_mix(*left_out)
        if patch_head and mix.shares.any():
            factors = mix.factors[1].astype(np.float32)
            patch_head = patch_head._replace(
                readout=patch_head.readout * factors, offsets=patch_head.offsets * factors
            )
        elif patch_head:
            announce(
                "The patch head did not help on patients that it had not seen, and is left out."
            )
            patch_head = None
        calibrated = settings.decisions.model_copy(update={"calibrate": True})
        decisions = fit_decisions(
            mix.scores, training.labels, training.groups, training.targets, calibrated, FAINT_SLOPE
        )
        return BlendedModel(closed_form.scaled(mix.factors[0], mix.shifts), patch_head, decisions)

    def load(self, folder: Path, targets: Targets) -> BlendedModel:
        patches = folder / "patch_head.npz"
        return BlendedModel(
            Expansion(**read_arrays(folder / "head.npz")),
            PatchHead(**read_arrays(patches)) if patches.exists() else None,
            Decisions.load(folder, targets),
        )

    def appearance(self, predictor: BlendedModel, photographs: Sequence[Photograph]) -> np.ndarray:
        return self.encoder.stacked(self.encoder.coarse.encode, photographs, "Quality")

    def heat(
        self, predictor: BlendedModel, photograph: Photograph, outputs: Sequence[int]
    ) -> list[np.ndarray]:
        """The patch head's evidence for each output, or the closed-form head's if it decides alone."""
        maps: dict[int, np.ndarray] = {}
        head = predictor.patch_head
        if head and (of_patches := [each for each in outputs if head.readout[:, each].any()]):
            maps |= dict(
                zip(of_patches, self._patch_heat(head, photograph, of_patches), strict=True)
            )
        if others := [each for each in outputs if each not in maps]:
            # The coarse features come first, and only those are read.
            coarse, directions = self.encoder.coarse, predictor.closed_form.directions[others]
            cams = frozen_cams(directions, coarse.views(coarse.picture(photograph)))
            maps |= dict(zip(others, cams, strict=True))
        return [maps[each] for each in outputs]

    def _patch_heat(
        self, head: PatchHead, photograph: Photograph, outputs: list[int]
    ) -> list[np.ndarray]:
        fine = self.encoder.fine
        assert fine
        (view,) = fine.views(fine.picture(photograph))
        (patches, cells), side = unusual_patches(view), view[0].grid
        maps = np.zeros((len(outputs), side**2), np.float32)
        maps[:, cells] = head.evidence(patches).T[outputs].clip(0)
        return [cv2.GaussianBlur(each.reshape(side, side), (0, 0), _SMOOTHING) for each in maps]

    def method(self, predictor: BlendedModel) -> str:
        coarse, fine = self.encoder.coarse, self.encoder.fine
        sizes = " and at ".join(str(each.preparation.size) for each in (coarse, fine) if each)
        said = (
            f"A frozen {coarse.backbone.name} sees each photograph at {sizes} pixels. A kernel "
            "ridge head reads its pooled features, and is kept as a series that holds no image's features."
        )
        if predictor.patch_head:
            return said + (
                f" Its log odds are averaged with those of {FOLDS} small networks that read single "
                "patches of the finer picture, each trained without one fold of the patients."
            )
        if self.encoder.fine:
            return said + " A head on single patches did not help out of fold, and was left out."
        return said
