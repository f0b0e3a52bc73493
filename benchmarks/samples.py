"""The benchmarks' data: the user's if named, and otherwise generated."""

from pathlib import Path

import numpy as np
from sklearn.datasets import make_classification

from benchmarks.timing import Inputs
from deepreap.cohort.synthetic import synthetic_study
from deepreap.io.listing import list_pictures
from deepreap.io.tables import read_feature_table
from deepreap.settings import Settings
from deepreap.tabular.dataset import build_table


def photographs(inputs: Inputs, count: int) -> list[Path]:
    folder = inputs.images or synthetic_study(inputs.cache_dir, count)
    return [folder / name for name in list_pictures(folder).files[:count]]


def table(inputs: Inputs) -> tuple[np.ndarray, np.ndarray]:
    if inputs.table is None:
        return make_classification(1147, 19, n_informative=8, flip_y=0.2, random_state=0)
    data = build_table(read_feature_table(inputs.table), Settings())
    return data.x, data.y
