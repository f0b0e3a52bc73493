"""Figures of the table study."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from deepreap.report.style import COLOURS, MARKERS, figure


def accuracy_by_fold(scores: pd.DataFrame, models: Mapping[str, str]) -> Figure:
    with figure() as drawing:
        axes = drawing.subplots()
        for (model, name), marker in zip(models.items(), cycle(MARKERS)):
            own = scores[scores.model == model]
            label = f"{name} (mean {own.accuracy.mean():.3f})"
            axes.plot(own.fold, own.accuracy, marker=marker, markerfacecolor="none", label=label)
        axes.set(xlabel="Outer fold", ylabel="Accuracy", xticks=scores.fold.unique())
        drawing.legend(loc="outside right upper")
    return drawing


def confusion_matrices(confusion: pd.DataFrame) -> Figure:
    titles = {
        "genetic_5_epochs": "With 5 epochs",
        "genetic": "With the searched epochs",
    }
    with figure(height=2.8) as drawing:
        for axes, (model, title) in zip(drawing.subplots(1, 2), titles.items(), strict=True):
            counts = confusion.set_index("model").loc[model].to_numpy(int).reshape(2, 2)
            axes.imshow(counts, cmap="Blues", vmin=0, vmax=2 * counts.max() + 1)
            for (row, column), count in np.ndenumerate(counts):
                axes.text(column, row, str(count), ha="center", va="center", fontsize=12)
            axes.set_xticks([0, 1], ["positive", "negative"])
            axes.set_yticks([0, 1], ["positive", "negative"])
            axes.set(title=title, xlabel="Predicted", ylabel="True")
    return drawing


def fitness_by_generation(folds: Sequence[dict[str, Any]], nested_accuracy: float) -> Figure:
    history = pd.concat([pd.DataFrame(fold["history"]) for fold in folds], keys=range(len(folds)))
    names = {"fitness": "Best fitness", "accuracy": "Inner accuracy of the fittest"}
    with figure() as drawing:
        for axes, (measure, name) in zip(drawing.subplots(1, 2), names.items(), strict=True):
            curves = history.droplevel(1).pivot(columns="generation", values=measure).T
            axes.plot(curves, color=COLOURS[-1], linewidth=0.5)
            (mean,) = axes.plot(curves.mean(axis=1), marker="o")
            axes.set(xlabel="Generation", ylabel=name)
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        nested = axes.axhline(nested_accuracy, color=COLOURS[1], linestyle="--")
        legend = ["Mean over outer folds (each in grey)", "Nested accuracy, on unseen rows"]
        drawing.legend([mean, nested], legend, loc="outside upper center", ncols=2)
    return drawing
