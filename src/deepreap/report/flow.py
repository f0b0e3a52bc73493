"""From image files to analysed images: as a table, and as a diagram."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from deepreap.report.style import figure

_LEFT_OUT, _PART = "Left out: ", "Of these, "
_PART_TITLES = {"train": "Training part", "test": "Test part", "unlabelled": "Without labels"}


def flow_table(counts: Mapping[str, Any], split: pd.DataFrame, patients: pd.Series) -> pd.DataFrame:
    """`counts` are those of the cohort's check, and `split` has each analysed `image` and its `part`."""
    rows: list[tuple[Any, ...]] = [
        ("Named in the sheet, with no file", counts["named_without_file"], None),
        ("Other files, passed over", counts["passed_over"], None),
        ("Image files", counts["files"], None),
    ]
    excluded = dict.fromkeys(["unreadable", "conflicting", "ungradable"], 0) | counts["excluded"]
    rows += [(_LEFT_OUT + kind, count, None) for kind, count in excluded.items()]
    parts = {"Analysed": split.image}
    parts |= {_PART + part: split.image[split.part == part] for part in _PART_TITLES}
    rows += [(step, len(images), patients[images].nunique()) for step, images in parts.items()]
    return pd.DataFrame(rows, columns=["step", "images", "patients"]).astype({"patients": "Int64"})


def _box(axes: Axes, x: float, y: float, lines: list[str], align: str = "center") -> None:
    outline = {"boxstyle": "square,pad=0.6", "facecolor": "white", "linewidth": 0.8}
    axes.text(x, y, "\n".join(lines), ha=align, va="center", bbox=outline, linespacing=1.4)


def _arrow(axes: Axes, start: tuple[float, float], end: tuple[float, float]) -> None:
    style = {"arrowstyle": "-|>", "color": "black", "linewidth": 0.8, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", end, start, arrowprops=style, zorder=0)


def flow_diagram(flow: pd.DataFrame) -> Figure:
    """Places are in inches, from the top."""
    rows = flow.set_index("step")

    def sized(step: str) -> str:
        return f"{rows.images[step]:,} images of {rows.patients[step]:,} patients"

    left_out = [
        f"{count:,} {step.removeprefix(_LEFT_OUT)}"
        for step, count in rows.images.items()
        if step.startswith(_LEFT_OUT) and count
    ]
    files = [f"{rows.images['Image files']:,} image files"]
    if missing := rows.images["Named in the sheet, with no file"]:
        files.append(f"({missing:,} more are named in the sheet, with no file)")
    parts = [part for part in _PART_TITLES if rows.images[_PART + part]]
    parts = parts if len(parts) > 1 else []
    middle, half_box, analysed = 3.5, 0.26, 1.6 + 0.18 * len(left_out)
    beside, fork, last = (0.35 + analysed) / 2, analysed + 0.5, analysed + 1.05
    height = (last if parts else analysed) + 0.35
    with figure(2 * middle, height) as drawing:
        axes = drawing.add_axes((0, 0, 1, 1), xlim=(0, 2 * middle), ylim=(height, 0))
        axes.set_axis_off()
        drawing.set_layout_engine("none")
        _box(axes, middle, 0.35, files)
        _arrow(axes, (middle, 0.35), (middle, analysed - half_box))
        _arrow(axes, (middle, beside), (middle + 0.4, beside))
        _box(
            axes,
            middle + 0.48,
            beside,
            ["Left out:" if left_out else "None left out", *left_out],
            "left",
        )
        _box(axes, middle, analysed, ["Analysed", sized("Analysed")])
        for place, part in enumerate(parts):
            x = middle + 2.3 * (place - (len(parts) - 1) / 2)
            axes.plot([middle, middle, x], [analysed, fork, fork], color="black", linewidth=0.8)
            _arrow(axes, (x, fork), (x, last - half_box))
            _box(axes, x, last, [_PART_TITLES[part], sized(_PART + part)])
    return drawing
