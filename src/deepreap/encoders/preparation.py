"""The square picture that a network is shown."""

from pathlib import Path

import numpy as np

from deepreap.cohort.inspection import PixelStore
from deepreap.io.framing import frame, to_square
from deepreap.settings.images import Preparation
from deepreap.source_code import behaviour


def prepare(pixels: np.ndarray, preparation: Preparation) -> np.ndarray:
    return to_square(pixels, frame(pixels, preparation.crop), preparation.size)


def picture_store(cache_dir: str | Path, preparation: Preparation) -> PixelStore:
    recipe = preparation.model_dump(), behaviour("encoders/preparation")
    return PixelStore(cache_dir, "pictures", lambda pixels: prepare(pixels, preparation), *recipe)
