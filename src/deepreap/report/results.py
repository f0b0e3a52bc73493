"""The results that a page is made from, by name."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from deepreap.io.files import read_json, read_table


def data_address(png: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(png).decode()


@dataclass
class Results:
    """A page can read only the files that it was handed, so none of an earlier run slips in."""

    files: Mapping[str, str]

    def table(self, name: str) -> pd.DataFrame:
        return read_table(self.files[name])

    def record(self, name: str) -> dict[str, Any]:
        return read_json(self.files[name])

    def array(self, name: str) -> np.ndarray:
        return np.load(self.files[name])

    def embedded(self, name: str) -> str:
        return data_address(Path(self.files[name]).read_bytes())
