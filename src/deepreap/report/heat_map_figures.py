"""Figures 4 and 5. They show photographs, so they never go into report.html."""

from math import ceil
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

_COLUMNS = 4


def _small(pixels: np.ndarray) -> np.ndarray:
    scale = min(1, 520 / max(pixels.shape[:2]))
    return cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _figure(
    model: Classifier, pathologies: pd.DataFrame, sources: pd.Series, readable: Readable
) -> Figure:
    """Each photograph, then its heat maps. Where each has only one, two photographs share a row."""
    strips = []
    for name, has in pathologies.iterrows():
        maps = model.explain(sources[name])[: _COLUMNS - 1]
        labelled = fill("Labelled: " + ", ".join(map(readable, has.index[has])), 36)
        strip = [(_small(maps[0].pixels), f"{name}\n{labelled}")]
        for each in maps:
            title = f"{fill(readable(each.label), 36)}\n{each.probability:.2f}"
            strip.append((_small(np.asarray(each.overlay())), title))
        strips.append(strip)
    width = 2 if all(len(strip) == 2 for strip in strips) else _COLUMNS
    rows = max(ceil(len(strips) * width / _COLUMNS), 1)
    with figure(height=2.1 * rows) as drawing:
        grid = drawing.subplots(rows, _COLUMNS).reshape(-1, width)
        for axes in grid.ravel():
            axes.set_axis_off()
        if not strips:
            drawing.text(0.5, 0.5, "The test part has no such image.", ha="center")
        for strip, places in zip(strips, grid, strict=False):
            for (pixels, title), axes in zip(strip, places, strict=False):
                axes.imshow(pixels)
                axes.set_title(title, size=6.5)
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
