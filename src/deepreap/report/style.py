"""One look for every figure, in the formats that a manuscript needs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from deepreap.report.fonts import add_fallback_fonts

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
# Grey is kept for lines of reference, so three of Paul Tol's colours take its place.
_LABEL_COLOURS = (*COLOURS[:-1], "#882255", "#999933", "#332288")
_LINES = ("-", "--", "-.", ":")

DOTS_PER_INCH = 300
_STYLE: Any = {
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "savefig.dpi": DOTS_PER_INCH,
    # A dollar sign in a user's label is not mathematics.
    "text.parse_math": False,
}


@dataclass(frozen=True)
class Palette:
    """Each of a study's labels has one look, and one name, in every figure."""

    labels: Sequence[str]
    readable: Callable[[str], str] = str

    def look(self, label: str) -> dict[str, Any]:
        """A grade's cut looks like the value at which it starts."""
        value = label if label in self.labels else "=".join(label.rsplit(">=", 1))
        place = list(self.labels).index(value)
        lap, colour = divmod(place, len(_LABEL_COLOURS))
        return {
            "color": _LABEL_COLOURS[colour],
            "marker": MARKERS[place % len(MARKERS)],
            "linestyle": _LINES[lap % len(_LINES)],
        }


@contextmanager
def figure(width: float = 7.0, height: float = 3.2) -> Iterator[Figure]:
    """Yield a figure, sized in inches. Whatever is drawn inside the block takes the common style."""
    with mpl.rc_context(_STYLE):
        drawing = Figure((width, height), layout="constrained")
        yield drawing
        add_fallback_fonts(drawing)


def save_figure(drawing: Figure, png: str | Path) -> None:
    """Save a figure as `png` and as a PDF beside it."""
    with mpl.rc_context(_STYLE):
        drawing.savefig(png)
        drawing.savefig(Path(png).with_suffix(".pdf"), metadata={"CreationDate": None})


def as_png(drawing: Figure) -> bytes:
    with mpl.rc_context(_STYLE):
        drawing.savefig(png := BytesIO(), format="png")
    return png.getvalue()
