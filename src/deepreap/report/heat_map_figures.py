"""Figures 4 and 5. They show photographs, so they never go into report.html."""

from textwrap import fill

import cv2
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from deepreap.models.classifier import Classifier
from deepreap.report.galleries import heat_map_candidates
from deepreap.report.style import figure
from deepreap.report.tables import Readable
from deepreap.seeds import generator

_MOST_MAPS = 3


def _small(pixels: np.ndarray) -> np.ndarray:
    scale = min(1, 400 / max(pixels.shape[:2]))
    return cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _figure(
    model: Classifier, pathologies: pd.DataFrame, sources: pd.Series, readable: Readable
) -> Figure:
    """A row for each image: the photograph, then its heat maps."""
    rows = max(len(pathologies), 1)
    with figure(height=2.0 * rows) as drawing:
        grid = drawing.subplots(rows, 1 + _MOST_MAPS, squeeze=False)
        for axes in grid.ravel():
            axes.set_axis_off()
        if pathologies.empty:
            drawing.text(0.5, 0.5, "The test part has no such image.", ha="center")
        for (name, has), (first, *rest) in zip(pathologies.iterrows(), grid, strict=False):
            maps = model.explain(sources[name])
            first.imshow(_small(maps[0].pixels))
            first.set_title(
                f"{name}\n" + fill("Labelled: " + ", ".join(map(readable, has.index[has])), 36),
                size=6,
            )
            for axes, each in zip(rest, maps, strict=False):
                axes.imshow(_small(np.asarray(each.overlay())))
                axes.set_title(
                    f"{fill(readable(each.label), 30)}\n{each.probability:.2f}", fontsize=7
                )
    return drawing


def heat_map_figures(
    model: Classifier,
    labels: pd.DataFrame,
    sources: pd.Series,
    shown: int,
    seed: int,
    readable: Readable = str,
) -> dict[str, Figure]:
    """Of photographs that are drawn at random, not picked for their looks."""
    shuffled = labels.sample(frac=1, random_state=generator(seed, "heat maps"))
    return {
        name: _figure(model, pathologies.head(shown), sources, readable)
        for name, pathologies in heat_map_candidates(shuffled, model.targets).items()
    }
