"""The results that a page is made from, by name."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from PIL import Image

from deepreap.io.files import read_json, read_table
from deepreap.report.style import DOTS_PER_INCH, as_png

_PIXELS_PER_INCH = 120


def data_address(picture: bytes, kind: str = "png") -> str:
    return f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"


@dataclass
class Results:
    """A page can read only what it was handed, so nothing of an earlier run slips in.

    A table or a figure is given as its file's path, or as itself.
    """

    files: Mapping[str, Any]

    def table(self, name: str) -> pd.DataFrame:
        given = self.files[name]
        return given if isinstance(given, pd.DataFrame) else read_table(given)

    def record(self, name: str) -> dict[str, Any]:
        return read_json(self.files[name])

    def array(self, name: str) -> np.ndarray:
        return np.load(self.files[name])

    def embedded(self, name: str) -> tuple[str, int]:
        """A figure's address, and the width in pixels at which its letters are as large as a page's."""
        given = self.files[name]
        png = as_png(given) if isinstance(given, Figure) else Path(given).read_bytes()
        inches = Image.open(BytesIO(png)).width / DOTS_PER_INCH
        return data_address(png), round(inches * _PIXELS_PER_INCH)
