"""Bring pictures of more than 8 bits down to 8, when the file does not say how many it uses."""

import numpy as np

# The largest value of each kind of sensor, and 1 for floating-point pictures.
_WHITES = (1, 255, 1023, 4095, 16383, 65535)
# The brightest half percent may be hot pixels or burnt-in text, and decides nothing.
_PEAK_QUANTILE = 0.995
_SAMPLED_VALUES = 1_000_000


def white_level(values: np.ndarray) -> float:
    """The value that becomes 255. It never jumps as the picture grows brighter.

    A picture whose peak lies in the upper half of a sensor's range is scaled by that range. A
    darker one could as well be a bright one of the next smaller sensor, so it gets a level between.
    """
    flat = values.ravel()
    # A step that three does not divide visits every colour.
    sample = flat[:: 3 * (len(flat) // (3 * _SAMPLED_VALUES)) + 1]
    lit = sample[sample > 0]
    if len(lit) == 0 or np.mean(lit % 257 == 0) > _PEAK_QUANTILE:
        # An editor widens 8 bits to 16 by multiplying with 257.
        return _WHITES[-1]
    peak = float(np.quantile(lit, _PEAK_QUANTILE))
    peaks = [edge for white in _WHITES for edge in (white / 2, white)]
    return max(peak, 2 ** np.interp(np.log2(peak), np.log2(peaks), np.log2(np.repeat(_WHITES, 2))))


def as_bytes(deep: np.ndarray, white: float | None = None) -> np.ndarray:
    values = np.nan_to_num(deep.astype(np.float32), posinf=0).clip(0)
    values *= 255 / (white or white_level(values))
    return np.rint(values).clip(0, 255).astype(np.uint8)


def as_rgb(pixels: np.ndarray) -> np.ndarray:
    """From grey, or from RGB."""
    return pixels if pixels.shape[2:] == (3,) else np.dstack([pixels] * 3)
