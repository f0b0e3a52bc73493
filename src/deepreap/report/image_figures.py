"""Figures of the three steps."""

from collections.abc import Sequence
from math import ceil

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from deepreap.reap.underfit import mean_curves
from deepreap.report.style import COLOURS, MARKERS, Palette, figure

_LEGEND_COLUMNS = 3


def _legend_height(entries: int) -> float:
    """In inches."""
    return 0.19 * ceil(entries / _LEGEND_COLUMNS)


def _points_with_bars(axes: Axes, table: pd.DataFrame, x: str, y: str, **style: object) -> None:
    bars = (table[y] - table[f"{y}_low"]).clip(0), (table[f"{y}_high"] - table[y]).clip(0)
    axes.errorbar(table[x], table[y], bars, capsize=2, elinewidth=0.8, **style)  # type: ignore[arg-type]


def sweep_curve(sweep: pd.DataFrame, tolerance: float) -> Figure:
    with figure() as drawing:
        left, right = drawing.subplots(1, 2)
        _points_with_bars(left, sweep, "images", "f2", marker="o")
        left.set(xlabel="Training images", ylabel="Micro F2 on validation eyes")
        _points_with_bars(right, sweep, "images", "loss", marker="o")
        right.axhline(
            tolerance, color=COLOURS[1], linestyle="--", label=f"Tolerance, {tolerance:g}"
        )
        right.set(xlabel="Training images", ylabel="F2 lost against the largest set")
        right.legend()
    return drawing


def spreading_components(components: pd.DataFrame, palette: Palette) -> Figure:
    """Figure 2."""
    labels = components.label.value_counts().index
    # An image with no label at all is not one of the palette's.
    plain = {"color": COLOURS[-1], "marker": "."}
    looks = [palette.look(label) if label in palette.labels else plain for label in labels]
    titles = ("L", "L and the rest, before spreading", "After spreading")
    with figure(7.5, 2.8 + _legend_height(len(labels) + 1)) as drawing:
        for column, title in enumerate(titles):
            axes = drawing.add_subplot(1, 3, column + 1, projection="3d", computed_zorder=False)
            coloured = components[components.is_initial | (column == 2)]
            layers = [
                (components[~components.is_initial & (column == 1)], "#cccccc", "o", "not labelled")
            ]
            layers += [
                (coloured[coloured.label == label], look["color"], look["marker"], label)
                for label, look in zip(labels, looks, strict=True)
            ]
            handles = [
                axes.scatter(
                    rows.pc1,
                    rows.pc2,
                    rows.pc3,
                    s=4,
                    c=colour,
                    marker=marker,
                    linewidths=0,
                    depthshade=False,
                )
                for rows, colour, marker, _ in layers
            ]
            for axis in "xyz":
                values = components[f"pc{'xyz'.index(axis) + 1}"]
                axes.set(**{f"{axis}ticks": [], f"{axis}lim": (values.min(), values.max())})
                getattr(axes, f"set_{axis}label")(f"PC{'xyz'.index(axis) + 1}", labelpad=-14)
            axes.set_title(title, fontsize=9)
            axes.set_box_aspect(None, zoom=0.88)
        drawing.legend(
            handles,
            [palette.readable(layer[3]) for layer in layers],
            loc="outside lower center",
            ncols=_LEGEND_COLUMNS,
            markerscale=3,
        )
    return drawing


def spreading_curves(curves: pd.DataFrame, labels: Sequence[str], palette: Palette) -> Figure:
    """Figure 3."""
    means = mean_curves(curves)
    with figure(height=5.9 + _legend_height(len(labels))) as drawing:
        grid = drawing.subplots(3, 2, sharex=True, sharey="row")
        for row, (measure, name) in zip(
            grid, {"precision": "Precision", "recall": "Recall", "f2": "F2"}.items(), strict=True
        ):
            row[0].set_ylabel(name)
            for axes, false_labels in zip(row, (False, True), strict=True):
                for label in labels:
                    own = means[(means.label == label) & (means.false_labels == false_labels)]
                    axes.plot(own.p, own[measure], markersize=4, **palette.look(label))
        for top, bottom, title in zip(
            grid[0], grid[-1], ("Without false labels", "With false labels"), strict=True
        ):
            top.set_title(title)
            bottom.set_xlabel("Share of labels dropped, p")
        names = list(map(palette.readable, labels))
        drawing.legend(grid[0, 0].lines, names, loc="outside lower center", ncols=_LEGEND_COLUMNS)
    return drawing


def labels_curve(table: pd.DataFrame, published: Sequence[tuple[int, float]]) -> Figure:
    names = {
        "selected": "Chosen round by round",
        "random": "Chosen at random",
        "initial": "Initial set (reads all labels)",
        "refined": "Refined set (reads all labels)",
        "full": "All training images",
        "refined_best": "Refined set, the saved kind of model",
    }
    with figure(height=3.4) as drawing:
        axes = drawing.subplots()
        for (choice, name), marker, colour in zip(names.items(), MARKERS, COLOURS, strict=False):
            if len(own := table[table.choice == choice]):
                _points_with_bars(
                    axes, own, "images", "f2", marker=marker, color=colour, label=name
                )
        if published:
            axes.plot(
                *zip(*published, strict=True), "k*", markersize=9, label="Published (random split)"
            )
        axes.set(xlabel="Training images", ylabel="Micro F2 on the test part")
        drawing.legend(loc="outside right upper")
    return drawing
