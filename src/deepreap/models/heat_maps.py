"""Heat maps of a saved model, laid over the original photograph."""

from collections.abc import Sequence

import cv2
import numpy as np

from deepreap.encoders.preparation import frame, prepare
from deepreap.io.framing import from_square
from deepreap.io.sheets import plain
from deepreap.models.frozen_heat import frozen_cams
from deepreap.models.saved import SavedModel

_NO_PATHOLOGY = ("normal", "n", "healthy", "none", "no finding")


def is_pathology(label: str) -> bool:
    return plain(label) not in _NO_PATHOLOGY


def predicted_pathologies(saved: SavedModel, probabilities: np.ndarray) -> list[int]:
    """The numbers of one image's predicted labels, the likeliest first."""
    called = probabilities >= saved.model.decisions.thresholds
    return [
        int(k) for k in np.argsort(-probabilities) if called[k] and is_pathology(saved.labels[k])
    ]


def heat_maps(saved: SavedModel, pixels: np.ndarray, labels: Sequence[int]) -> list[np.ndarray]:
    """A map for each label, of the photograph's own shape, from 0 to 1 at its peak."""
    picture = prepare(pixels, saved.preparation)
    if saved.backbone:
        cams = frozen_cams(saved.model, saved.backbone.views(picture), labels)
    else:
        from deepreap.models.finetuned_heat import finetuned_cams

        cams = finetuned_cams(saved.model, picture, labels)
    box = frame(pixels, saved.preparation["crop"])
    laid = (from_square(cam, box, pixels.shape).clip(0) for cam in cams)
    return [heat / (heat.max() or 1) for heat in laid]


def overlay(pixels: np.ndarray, heat: np.ndarray) -> np.ndarray:
    """From blue to yellow as the heat rises. Where there is none, the photograph is unchanged."""
    colours = cv2.applyColorMap((heat * 255).astype(np.uint8), cv2.COLORMAP_VIRIDIS)[..., ::-1]
    opacity = 0.7 * np.sqrt(heat)[..., None]
    return ((1 - opacity) * pixels + opacity * colours).astype(np.uint8)
