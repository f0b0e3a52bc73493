"""Drawn, fundus-like pictures with drawn lesions, for the demo and the tests. None is of a person."""

from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from PIL import Image

from deepreap.cache import atomic, fingerprint
from deepreap.io.files import write_table
from deepreap.seeds import generator
from deepreap.source_code import behaviour

SIDE = 384
# How often each finding occurs, and the colour, number and radius of its spots.
LESIONS = {
    "exudates": (0.35, (250, 235, 130), 12, 3),
    "haemorrhage": (0.30, (85, 12, 12), 5, 8),
    "pigment": (0.20, (35, 35, 40), 16, 3),
    "cotton wool": (0.15, (235, 228, 225), 2, 12),
}
LESION_RADIUS = 34
_RADIUS = 176
_ROWS, _COLUMNS = np.mgrid[:SIDE, :SIDE].astype(np.float32) - SIDE // 2
_DISTANCE = np.hypot(_ROWS, _COLUMNS)


def _point(place: np.ndarray) -> tuple[int, int]:
    return round(place[0]), round(place[1])


def _vessel(
    canvas: np.ndarray, start: np.ndarray, angle: float, width: int, rng: np.random.Generator
) -> None:
    for _ in range(6 * width):
        angle += rng.normal(0, 0.25)
        end = start + 9 * np.array([np.cos(angle), np.sin(angle)])
        cv2.line(canvas, _point(start), _point(end), (135, 42, 30), width - 1 or 1, cv2.LINE_AA)
        start = end
        if width > 1 and rng.random() < 0.09:
            _vessel(canvas, start, angle + rng.choice([-0.8, 0.8]), width - 1, rng)


def _healthy_eye(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    texture = cv2.resize(
        rng.normal(0, 0.035, (60, 60)), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC
    )
    shade = 1 - 0.25 * (_DISTANCE / _RADIUS) ** 2 - 0.2 * np.exp(-((_DISTANCE / 25) ** 2)) + texture
    canvas = (shade[..., None] * rng.normal((195, 100, 55), 10)).clip(0, 255).astype(np.uint8)
    disc = SIDE / 2 + np.array([rng.choice([-105, 105]), 0]) + rng.normal(0, 8, 2)
    cv2.circle(canvas, _point(disc), 24, (240, 180, 115), -1, cv2.LINE_AA)
    for angle in rng.uniform(0, 2 * np.pi, 8):
        _vessel(canvas, disc, angle, 4, rng)
    return canvas, disc


def draw_eye(rng: np.random.Generator) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """A retina, and the centre of each finding on it."""
    canvas, disc = _healthy_eye(rng)
    found: dict[str, np.ndarray] = {}
    for name, (chance, colour, spots, radius) in LESIONS.items():
        if rng.random() >= chance:
            continue
        centre = disc
        while min(np.linalg.norm(centre - other) for other in (disc, *found.values())) < 70:
            centre = SIDE / 2 + rng.uniform(-95, 95, 2)
        found[name] = centre
        layer = canvas.copy()
        for offset in rng.uniform(-1, 1, (spots, 2)) * (LESION_RADIUS - radius) / np.sqrt(2):
            cv2.circle(layer, _point(centre + offset), radius, colour, -1, cv2.LINE_AA)
        strength = rng.uniform(0.4, 1)
        canvas = cv2.addWeighted(layer, strength, canvas, 1 - strength, 0)
    return canvas, found


def photograph(eye: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """One take of an eye, and the 2×3 matrix of how the camera moved."""
    movement = cv2.getRotationMatrix2D(
        (SIDE / 2, SIDE / 2), rng.uniform(-5, 5), rng.uniform(0.97, 1.03)
    )
    movement = movement + np.outer(rng.uniform(-10, 10, 2), [0, 0, 1])
    taken = cv2.warpAffine(eye, movement, (SIDE, SIDE), borderMode=cv2.BORDER_REFLECT)
    taken = cv2.GaussianBlur(taken, (0, 0), rng.uniform(0.6, 1.2)) * rng.uniform(0.8, 1.1)
    pixels = (taken.clip(0, 255) * (_DISTANCE < _RADIUS)[..., None]).astype(np.uint8)
    cv2.putText(pixels, "SYNTHETIC", (3, 12), cv2.FONT_HERSHEY_SIMPLEX, 0.35, (150, 150, 150))
    return pixels, movement


def write_synthetic_study(folder: Path, eyes: int) -> None:
    """Pictures and `labels.csv`; a sixth of the eyes are unlabelled, and a quarter are taken twice.

    `lesions.txt` says where each finding lies, so that heat maps can be scored.
    """
    folder.mkdir(parents=True, exist_ok=True)
    labels, lesions = [], []
    for number in range(eyes):
        rng = generator(0, "synthetic eye", number)
        eye, found = draw_eye(rng)
        for take in "ab"[: 1 + (number % 4 == 0)]:
            name = f"synthetic_{number:04d}{take}.jpg"
            pixels, movement = photograph(eye, rng)
            Image.fromarray(pixels).save(folder / name, quality=90)
            lesions += [
                (name, label, *(movement @ [*centre, 1])) for label, centre in found.items()
            ]
            if number % 6 < 5:
                facts = {
                    "image": name,
                    "clinic": "ABC"[number % 5 // 2],
                    "age": 40 + number * 7 % 45,
                }
                labels.append(
                    facts
                    | {label: int(label in found) for label in LESIONS}
                    | {"normal": int(not found)}
                )
    write_table(pd.DataFrame(labels), folder / "labels.csv")
    write_table(pd.DataFrame(lesions, columns=["image", "label", "x", "y"]), folder / "lesions.txt")


def synthetic_study(cache_dir: Path, eyes: int) -> Path:
    """The folder of a synthetic study, drawn once."""
    folder = cache_dir / "demo" / fingerprint(behaviour("cohort/synthetic"), eyes)
    if not folder.is_dir():
        with atomic(folder) as scratch:
            write_synthetic_study(scratch, eyes)
    return folder
