"""Crop a photograph to its retina, pad it to a square and resize it."""

from typing import NamedTuple

import cv2
import numpy as np

_SEARCH_SIDE = 256
_ABOVE_BACKGROUND = 10
# A ground is dark up to this brightness, of 255.
_DARK = 40
_CORNERS = ([0, 0, -1, -1], [0, -1, 0, -1])


class Box(NamedTuple):
    top: int
    left: int
    height: int
    width: int


def whole(pixels: np.ndarray) -> Box:
    return Box(0, 0, *pixels.shape[:2])


def brightest_channel(pixels: np.ndarray) -> np.ndarray:
    # Far faster than a maximum along the last axis.
    return np.maximum(np.maximum(pixels[..., 0], pixels[..., 1]), pixels[..., 2])


def in_disc(box: Box, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Which points of a grid lie both in the box and in the circle that spans it."""
    down = np.abs(rows[:, None] - box.top - box.height / 2)
    across = np.abs(columns - box.left - box.width / 2)
    in_circle = np.hypot(down, across) <= max(box.height, box.width) / 2
    return in_circle & (down <= box.height / 2) & (across <= box.width / 2)


def _disc_outline(differs_from_ground: np.ndarray) -> np.ndarray | None:
    """The outline of the largest shape, if that is a large disc."""
    mask = differs_from_ground.astype(np.uint8)
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines:
        return None
    # The largest shape leaves out any text that the camera burnt into the margin.
    outline = cv2.convexHull(max(outlines, key=cv2.contourArea))
    left, top, width, height = cv2.boundingRect(outline)
    shape = cv2.fillConvexPoly(np.zeros_like(mask), outline, 1)[top:, left:][:height, :width] > 0
    disc = in_disc(Box(0, 0, height, width), np.arange(height) + 0.5, np.arange(width) + 0.5)
    is_round = (shape & disc).sum() / (shape | disc).sum() > 0.88 and shape.mean() < 0.96
    is_large = min(height, width) > 0.6 * max(height, width) > 0.18 * min(mask.shape)
    return outline if is_round and is_large else None


def on_black(pixels: np.ndarray) -> np.ndarray:
    """A disc on a plain white or grey ground gets a black one. Any other picture stays as it is."""
    corners = pixels[_CORNERS].astype(np.int16)
    ground = np.median(corners, 0)
    if (
        ground.max() <= _DARK
        or np.ptp(ground) > 2 * _ABOVE_BACKGROUND
        or min(pixels.shape[:2]) < 16
    ):
        return pixels
    step = max(1, max(pixels.shape[:2]) // (2 * _SEARCH_SIDE))
    # JPEG's ripples around so sharp an edge are stronger than those on black.
    differs = brightest_channel(np.abs(pixels[::step, ::step] - ground)) > 3 * _ABOVE_BACKGROUND
    if (outline := _disc_outline(differs)) is None:
        return pixels
    inside = cv2.fillConvexPoly(np.zeros(pixels.shape[:2], np.uint8), outline * step, 1)
    # The rim is mixed with the ground, and would stay as a bright ring. It takes its darkest neighbour.
    reach = np.ones((2 * step + 3,) * 2, np.uint8)
    is_core = cv2.erode(inside, reach)[..., None] > 0
    return np.where(is_core, pixels, cv2.erode(pixels, reach)) * inside[..., None]


def find_retina(pixels: np.ndarray) -> Box | None:
    """The box around a lit disc on a dark ground, or None if the picture is not like that.

    Cameras often cut off the disc's top and bottom, which is allowed for.
    """
    step = max(1, max(pixels.shape[:2]) // _SEARCH_SIDE)
    light = brightest_channel(pixels[::step, ::step])
    background = np.median(light[_CORNERS])
    if background > _DARK or min(light.shape) < 16:
        return None
    outline = _disc_outline(light > background + _ABOVE_BACKGROUND)
    if outline is None:
        return None
    left, top, width, height = cv2.boundingRect(outline)
    # The true edge lies between the first lit sample and the one before it.
    top, left = (max(0, edge * step - (step - 1) // 2) for edge in (top, left))
    return Box(
        top,
        left,
        min(height * step, pixels.shape[0] - top),
        min(width * step, pixels.shape[1] - left),
    )


def _placement(box: Box, size: int) -> Box:
    """Where the box lands in the square."""
    scale = size / max(box.height, box.width)
    height, width = max(1, round(box.height * scale)), max(1, round(box.width * scale))
    return Box((size - height) // 2, (size - width) // 2, height, width)


def _window(array: np.ndarray, box: Box) -> np.ndarray:
    return array[box.top : box.top + box.height, box.left : box.left + box.width]


def to_square(pixels: np.ndarray, box: Box, size: int) -> np.ndarray:
    place = _placement(box, size)
    square = np.zeros((size, size, 3), np.uint8)
    _window(square, place)[:] = cv2.resize(
        _window(pixels, box), (place.width, place.height), interpolation=cv2.INTER_AREA
    )
    return square


def from_square(values: np.ndarray, box: Box, shape: tuple[int, ...]) -> np.ndarray:
    """Lay a map of the square over the photograph that it came from; zero outside the box."""
    size = max(box.height, box.width)
    enlarged = cv2.resize(values.astype(np.float32), (size, size), interpolation=cv2.INTER_CUBIC)
    laid = np.zeros(shape[:2], np.float32)
    _window(laid, box)[:] = _window(enlarged, _placement(box, size))
    return laid


def frame(pixels: np.ndarray, crop: bool = True) -> Box:
    """The part of a picture that is used: its retina, or all of it if it shows none."""
    return (crop and find_retina(pixels)) or whole(pixels)
