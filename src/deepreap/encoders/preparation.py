"""The square picture that a network is shown."""

from pathlib import Path

import numpy as np

from deepreap.cohort.inspection import PixelStore
from deepreap.io.framing import Box, frame, on_black, to_square
from deepreap.settings.images import Preparation
from deepreap.source_code import behaviour


def framed(pixels: np.ndarray, preparation: Preparation) -> tuple[np.ndarray, Box]:
    """The picture on the ground that the network will see, and the part of it that is used."""
    if preparation.crop and preparation.light_ground:
        pixels = on_black(pixels)
    return pixels, frame(pixels, preparation.crop)


def prepare(pixels: np.ndarray, preparation: Preparation) -> np.ndarray:
    return to_square(*framed(pixels, preparation), preparation.size)


def picture_store(cache_dir: str | Path, preparation: Preparation) -> PixelStore:
    recipe = preparation.model_dump(), behaviour("encoders/preparation")
    return PixelStore(cache_dir, "pictures", lambda pixels: prepare(pixels, preparation), *recipe)
