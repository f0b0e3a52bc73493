"""Figures 4 and 5. They show photographs, so they never go into report.html."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from deepreap.encoders.preparation import prepare
from deepreap.io.decoding import decode
from deepreap.models.heat_maps import heat_maps, overlay, predicted_pathologies
from deepreap.models.saved import SavedModel
from deepreap.report.style import figure

_MOST_MAPS = 3


def _small(pixels: np.ndarray) -> np.ndarray:
    scale = min(1, 400 / max(pixels.shape[:2]))
    return cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def heat_map_figure(saved: SavedModel, cases: Sequence[tuple[Path, str]], png: str) -> None:
    """A row for each case, which is a file and its title: the photograph, then its heat maps."""
    with figure(png, height=2.0 * max(len(cases), 1)) as drawing:
        grid = drawing.subplots(max(len(cases), 1), 1 + _MOST_MAPS, squeeze=False)
        for axes in grid.ravel():
            axes.set_axis_off()
        if not cases:
            drawing.text(0.5, 0.5, "The test part has no such image.", ha="center")
        for (path, title), (first, *rest) in zip(cases, grid, strict=False):
            pixels = decode(path)
            scores, _ = saved.score([pixels], lambda each: prepare(each, saved.preparation))
            (probabilities,) = saved.model.decisions.probabilities(scores)
            labels = predicted_pathologies(saved, probabilities)[:_MOST_MAPS]
            first.imshow(_small(pixels))
            first.set_title(title, fontsize=6)
            for axes, label, heat in zip(
                rest, labels, heat_maps(saved, pixels, labels), strict=False
            ):
                axes.imshow(_small(overlay(pixels, heat)))
                axes.set_title(f"{saved.labels[label]}\n{probabilities[label]:.2f}", fontsize=7)
