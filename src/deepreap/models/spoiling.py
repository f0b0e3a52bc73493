"""Spoiled copies of photographs, from which the quality gate learns what it must turn away."""

from collections.abc import Callable

import cv2
import numpy as np

from deepreap.io.framing import brightest_channel, frame

# A copy is no larger than this. The networks see less, and spoiling a full photograph takes long.
_LONGEST_SIDE = 640
_LIT = 12
Spoiler = Callable[[np.ndarray, float, np.random.Generator], np.ndarray]


def _blurred(pixels: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    return cv2.GaussianBlur(pixels, (0, 0), len(pixels) * (0.006 + 0.018 * strength))


def _dark(pixels: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    brightness = np.quantile(brightest_channel(pixels), 0.9)
    return pixels * min(0.4, (45 - 35 * strength) / max(brightness, 1))


def _hazy(pixels: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    veil = pixels.mean((0, 1)) + rng.uniform(0, 1) * (255 - pixels.mean((0, 1)))
    share = 0.55 + 0.35 * strength
    return (1 - share) * pixels + share * veil


def _overexposed(pixels: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    return pixels * (220 + 120 * strength) / max(pixels[..., 1].mean(), 1)


def _covered(pixels: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    """As by a lid, a shadow or a glare, from any side."""
    down, across = (np.linspace(-0.5, 0.5, side) for side in pixels.shape[:2])
    angle, softness = rng.uniform(0, 2 * np.pi), rng.choice([0.005, 0.1])
    depth = down[:, None] * np.sin(angle) + across * np.cos(angle) + 0.25 * strength - 0.08
    share = (0.5 + depth / softness).clip(0, 1)[..., None]
    shade = np.array([1, *rng.uniform(0.7, 1, 2)]) * rng.choice([0, 0, 30, 120, 240])
    return (1 - share) * pixels + share * shade


def _no_retina(pixels: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    """Blotches and lines of any colour, from a plain wall to noise."""
    cells, channels = int(2 ** rng.uniform(0, 9)), rng.choice([1, 3])
    blotches = rng.uniform(0, 255, (cells, cells, channels)) * np.ones(3)
    drawn = cv2.resize(blotches, pixels.shape[1::-1])
    for start, end in rng.integers(0, len(pixels), (int(40 * strength), 2, 2)).tolist():
        draw = cv2.line if rng.random() < 0.5 else cv2.rectangle
        draw(drawn, start, end, rng.uniform(0, 255, 3).tolist(), int(rng.integers(1, 9)))
    return drawn


# The blur comes first, since clarity is learned from it.
SPOILERS: tuple[Spoiler, ...] = (_blurred, _dark, _hazy, _covered, _overexposed, _no_retina)


def spoiled(pixels: np.ndarray, spoiler: Spoiler, rng: np.random.Generator) -> np.ndarray:
    """A copy that no grader could use. Half of all copies keep the black around their retina."""
    top, left, height, width = frame(pixels)
    shrink = min(1, _LONGEST_SIDE / max(height, width))
    size = max(1, round(width * shrink)), max(1, round(height * shrink))
    retina = pixels[top : top + height, left : left + width]
    retina = cv2.resize(retina, size, interpolation=cv2.INTER_AREA)
    copy = spoiler(retina.astype(np.float32), rng.random(), rng)
    if rng.random() < 0.5:
        copy *= (brightest_channel(retina) > _LIT)[..., None]
    return copy.clip(0, 255).astype(np.uint8)
