"""How much fine detail a picture has. It needs no training, so it means the same in any clinic."""

import cv2
import numpy as np

from deepreap.io.framing import brightest_channel

_SIDE = 224
_LIT = 12
# The retina's rim is sharp in any photograph, so this many pixels around it are left out.
_RIM = np.ones((15, 15), np.uint8)


def sharpness(picture: np.ndarray) -> np.ndarray:
    """The logarithm of the contrast of small vessels, in green, where they show best."""
    picture = cv2.resize(picture, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    is_lit = (brightest_channel(picture) > _LIT).astype(np.uint8)
    is_inside = cv2.erode(is_lit, _RIM, borderValue=0) > 0
    green = picture[..., 1].astype(np.float32)
    detail = np.abs(cv2.GaussianBlur(green, (0, 0), 0.7) - cv2.GaussianBlur(green, (0, 0), 1.5))
    contrast = np.quantile(detail[is_inside], 0.9) if is_inside.any() else 0
    return np.log(np.array(contrast + 0.01, np.float32))
