"""ROC, precision-recall, calibration and decision curves, with a panel for each label."""

from collections.abc import Callable
from functools import partial
from math import ceil
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from sklearn.metrics import (
    average_precision_score,
    precision_recall_curve,
    roc_auc_score,
    roc_curve,
)

from deepreap.evaluation.clinical import columns_of, net_benefit, wilson
from deepreap.report.style import COLOURS, Palette, figure

_REFERENCE: dict[str, Any] = {"color": COLOURS[-1], "linestyle": ":", "linewidth": 1}
_THRESHOLDS = np.arange(1, 81) / 100
_BINS = 5
_WIDTH, _MOST_COLUMNS = 7.0, 4

# Draws one label's rows in a colour and with a marker, and returns what the legend says of them.
Draw = Callable[[Axes, pd.DataFrame, str, str], str]


def _roc(axes: Axes, own: pd.DataFrame, colour: str, marker: str) -> str:
    axes.plot([0, 1], [0, 1], **_REFERENCE)
    axes.plot(*roc_curve(own.truth, own.probability)[:2], color=colour, linewidth=1.2)
    called = own.groupby("truth").predicted.mean()
    axes.plot(called[0], called[1], marker=marker, color=colour)
    return f"AUROC {roc_auc_score(own.truth, own.probability):.2f}"


def _precision_recall(axes: Axes, own: pd.DataFrame, colour: str, marker: str) -> str:
    precision, recall, _ = precision_recall_curve(own.truth, own.probability)
    axes.plot([0, 1], [own.truth.mean()] * 2, **_REFERENCE)
    axes.step(recall, precision, where="post", color=colour, linewidth=1.2)
    in_use = own.predicted[own.truth == 1].mean(), own.truth[own.predicted == 1].mean()
    axes.plot(*in_use, marker=marker, color=colour)
    axes.set_ylim(-0.05, 1.05)
    return f"AP {average_precision_score(own.truth, own.probability):.2f}"


def _calibration(axes: Axes, own: pd.DataFrame, colour: str, marker: str) -> str:
    bins = own.groupby(np.minimum(own.probability * _BINS, _BINS - 1).astype(int))
    points = bins.agg(x=("probability", "mean"), y=("truth", "mean"), patients=("group", "nunique"))
    axes.plot([0, 1], [0, 1], **_REFERENCE)
    bounds = np.transpose([*map(wilson, points.y, points.patients, strict=True)])
    axes.vlines(points.x, *bounds, color=colour, linewidth=0.8)
    axes.plot(points.x, points.y, color=colour, marker=marker, markersize=3, linewidth=1.2)
    return ""


def _decision_curve(axes: Axes, own: pd.DataFrame, colour: str, marker: str) -> str:
    truth, probability, _ = columns_of(own)
    axes.axhline(0, **_REFERENCE)
    of_everyone = net_benefit(truth, np.ones(len(truth)), _THRESHOLDS)
    axes.plot(_THRESHOLDS, of_everyone, color=colour, linestyle="--", linewidth=0.8)
    axes.plot(
        _THRESHOLDS, net_benefit(truth, probability, _THRESHOLDS), color=colour, linewidth=1.2
    )
    top = max(1.08 * truth.mean(), axes.get_ylim()[1] if not axes.get_autoscaley_on() else 0)
    axes.set_ylim(-0.2 * top, top)
    return ""


def _panels(
    draw: Draw, x: str, y: str, corner: Any, scored: pd.DataFrame, palette: Palette
) -> Figure:
    """If `scored` has a column `series`, such as sites or models, each has a line in every panel."""
    has_series = "series" in scored
    scored = scored if has_series else scored.assign(series="")
    series = Palette(list(scored.series.unique()))
    has_both = scored.groupby(["label", "series"]).truth.transform("nunique") == 2
    labels = list(scored[has_both].groupby("label", sort=False))
    count, most_columns = max(len(labels), 1), _MOST_COLUMNS if len(series.labels) < 3 else 3
    rows = ceil(count / most_columns)
    columns = ceil(count / rows)
    side = min(_WIDTH / columns, 3.2)
    legend_rows = ceil(len(series.labels) / _MOST_COLUMNS) * has_series
    with figure(side * columns, 0.3 + side * rows + 0.22 * legend_rows) as drawing:
        grid = drawing.subplots(rows, columns, squeeze=False).ravel()
        for axes, (label, of_label) in zip(grid, labels, strict=False):
            handles = []
            for name, own in of_label.groupby("series", sort=False):
                look = series.look(name) if has_series else palette.look(label)
                if said := draw(axes, own, look["color"], look["marker"]):
                    handles.append(Line2D([], [], color=look["color"], label=said))
            if handles:
                style = {"frameon": True, "framealpha": 0.8, "edgecolor": "none", "fontsize": 7}
                axes.legend(handles=handles, loc=corner, handlelength=1, **style)
            axes.set_title(fill(palette.readable(label), int(14 * side)), fontsize=8)
            axes.tick_params(labelsize=7)
        for axes in grid[len(labels) :]:
            axes.set_axis_off()
        if not labels:
            drawing.text(0.5, 0.5, "No label has images with it and without it.", ha="center")
        if has_series:
            handles = [Line2D([], [], color=series.look(n)["color"]) for n in series.labels]
            drawing.legend(handles, series.labels, loc="outside upper center", ncols=_MOST_COLUMNS)
        drawing.supxlabel(x, fontsize=9)
        drawing.supylabel(y, fontsize=9)
    return drawing


# By file name. Each takes the rows of `yes_or_no` and a palette.
CLINICAL_FIGURES = {
    "curves": partial(_panels, _roc, "1 − specificity", "Sensitivity", "lower right"),
    "precision_recall": partial(
        _panels, _precision_recall, "Sensitivity", "Positive predictive value", "best"
    ),
    "calibration": partial(
        _panels, _calibration, "Predicted probability", "Share that is positive", "best"
    ),
    "decision_curves": partial(
        _panels, _decision_curve, "Threshold probability", "Net benefit", "best"
    ),
}


def difference_plot(differences: pd.DataFrame, names: list[str], palette: Palette) -> Figure:
    """Each label's differences in AUROC, sensitivity and specificity. `names` are the two models'."""
    measures = {"auroc": "AUROC", "sensitivity": "Sensitivity", "specificity": "Specificity"}
    differences = differences.replace({"measure": {"mean_auroc": "auroc"}})
    differences = differences[differences.measure.isin(measures)].dropna(subset="difference")
    labels = pd.Index(differences.label.unique())
    with figure(height=1.0 + 0.25 * len(labels)) as drawing:
        grid = drawing.subplots(1, len(measures), sharey=True)
        for axes, (measure, title) in zip(grid, measures.items(), strict=True):
            own = differences[differences.measure == measure]
            places = labels.get_indexer(own.label)
            axes.axvline(0, **_REFERENCE)
            axes.hlines(places, own.difference_low, own.difference_high, color=COLOURS[0])
            axes.plot(own.difference, places, "o", markersize=4)
            axes.set_title(title, fontsize=9)
            axes.locator_params("x", nbins=4)
        grid[0].set_yticks(range(len(labels)), [fill(palette.readable(n), 36) for n in labels])
        grid[0].set_ylim(len(labels) - 0.5, -0.5)
        drawing.supxlabel(f"Difference. To the right of 0, the {names[1]} model is better.", size=9)
    return drawing
