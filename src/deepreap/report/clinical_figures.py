"""ROC, precision-recall and calibration plots, for the labels with most test cases."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_curve, roc_curve

from deepreap.evaluation.clinical import wilson
from deepreap.report.style import COLOURS, MARKERS, figure


def _commonest(scored: pd.DataFrame, most: int) -> list[tuple[str, pd.DataFrame]]:
    labels = [
        (label, own)
        for label, own in scored.groupby("label", sort=False)
        if own.truth.nunique() == 2
    ]
    return sorted(labels, key=lambda each: -each[1].truth.sum())[:most]


def discrimination_curves(scored: pd.DataFrame) -> Figure:
    labels = _commonest(scored, len(MARKERS))
    with figure(height=4.0) as drawing:
        left, right = drawing.subplots(1, 2)
        handles = []
        for (_, own), colour, marker in zip(labels, COLOURS, MARKERS, strict=False):
            left.plot(*roc_curve(own.truth, own.probability)[:2], color=colour, linewidth=1)
            precision, recall, _ = precision_recall_curve(own.truth, own.probability)
            right.step(recall, precision, where="post", color=colour, linewidth=1)
            called = own.groupby("truth").predicted.mean()
            handles += left.plot(called[0], called[1], marker=marker, color=colour)
            right.plot(called[1], own.truth[own.predicted == 1].mean(), marker=marker, color=colour)
        left.plot([0, 1], [0, 1], ":", color=COLOURS[-1])
        left.set(xlabel="1 - specificity", ylabel="Sensitivity")
        right.set(xlabel="Sensitivity", ylabel="Positive predictive value", ylim=(0, 1.03))
        drawing.legend(handles, [label for label, _ in labels], loc="outside lower center", ncols=3)
    return drawing


def calibration_plots(scored: pd.DataFrame) -> Figure:
    labels = _commonest(scored, 48)
    rows = max(1, -(-len(labels) // 4))
    with figure(height=0.4 + 1.8 * rows) as drawing:
        grid = drawing.subplots(rows, 4, sharey=True).ravel()
        for axes, (label, own) in zip(grid, labels, strict=False):
            bins = own.groupby(np.minimum(own.probability * 5, 4).astype(int))
            points = bins.agg(
                x=("probability", "mean"), y=("truth", "mean"), patients=("group", "nunique")
            )
            axes.plot([0, 1], [0, 1], ":", color=COLOURS[-1])
            axes.vlines(
                points.x, *np.transpose([*map(wilson, points.y, points.patients)]), linewidth=0.8
            )
            axes.plot(points.x, points.y, marker="o", markersize=3)
            axes.set_title(label, fontsize=8)
        for axes in grid[len(labels) :]:
            axes.set_axis_off()
        drawing.supxlabel("Predicted probability", fontsize=9)
        drawing.supylabel("Share that is positive", fontsize=9)
    return drawing
