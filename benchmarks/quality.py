"""Score a saved model's quality gate on a study's test part, and on damaged copies of it.

    python -m benchmarks.quality MODEL STUDY.yaml [--copies 10]

The kinds of damage are not those that the gate trains on. Each test image's quality is written to
results/quality.csv, to be set beside any graders' marks.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import yaml
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter
from sklearn.datasets import load_sample_images

import deepreap
from deepreap.cohort.inspection import photographs_in
from deepreap.io.files import write_table
from deepreap.io.photograph import Photograph

# Each takes a strength from 0 to 1.
Damage = Callable[[Image.Image, float], Image.Image]


def _shaken(image: Image.Image, strength: float) -> Image.Image:
    length = int(image.height * (0.04 + 0.04 * strength))
    return Image.fromarray(cv2.filter2D(np.asarray(image), -1, np.eye(length) / length))


def _dim_and_noisy(image: Image.Image, strength: float) -> Image.Image:
    noise = np.random.default_rng(0).normal(0, 2, (image.height, image.width, 3))
    return Image.fromarray(
        (image * np.array(0.2 - 0.15 * strength) + noise).clip(0, 255).astype(np.uint8)
    )


def _drawn_over(shape: str, corners: list[float], colour: str) -> Damage:
    def damage(image: Image.Image, strength: float) -> Image.Image:
        getattr(ImageDraw.Draw(copy := image.copy()), shape)(
            np.multiply(corners, image.size * 2).tolist(), colour
        )
        return copy

    return damage


def _scenery(image: Image.Image, strength: float) -> Image.Image:
    left = int(300 * strength)
    return Image.fromarray(load_sample_images().images[left % 2][:, left : left + 340])


def _letter(image: Image.Image, strength: float) -> Image.Image:
    page = Image.new("RGB", (400, 500), "white")
    ImageDraw.Draw(page).text(
        (9, 9), "a line of a letter\n" * 30, "black", font_size=10 + 30 * strength
    )
    return page


DAMAGES: dict[str, Damage] = {
    "shaken": _shaken,
    "out of focus": lambda image, s: image.filter(
        ImageFilter.BoxBlur(image.height * (0.012 + 0.02 * s))
    ),
    "few pixels": lambda image, s: image.resize((int(36 - 16 * s),) * 2).resize(image.size),
    "dim and noisy": _dim_and_noisy,
    "underexposed": lambda image, s: image.point(lambda value: (0.3 - 0.15 * s) * value**2 / 255),
    "flat": lambda image, s: ImageEnhance.Contrast(image).enhance(0.25 - 0.15 * s),
    "milky": lambda image, s: Image.blend(
        image, Image.new("RGB", image.size, "white"), 0.65 + 0.2 * s
    ),
    "glaring": lambda image, s: ImageEnhance.Brightness(image).enhance(4 + 2 * s),
    "top half black": _drawn_over("rectangle", [0, 0, 1, 0.5], "black"),
    "right half grey": _drawn_over("rectangle", [0.5, 0, 1, 1], "grey"),
    "eyelid": _drawn_over("ellipse", [-0.2, 0.45, 1.2, 1.6], "#5a3228"),
    "scenery": _scenery,
    "letter": _letter,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("study", type=Path)
    parser.add_argument("--copies", type=int, default=10, help="Of each kind.")
    given = parser.parse_args()
    model, rng = deepreap.Classifier.load(given.model), np.random.default_rng(0)
    photographs = photographs_in(
        deepreap.read_cohort(**yaml.safe_load(given.study.read_text())).split()[1]
    )
    own = model.quality(photographs)
    Path("results").mkdir(exist_ok=True)
    write_table(own, "results/quality.csv")
    turned_away = {}
    for name, damage in DAMAGES.items() if given.copies else ():
        originals = (
            photographs[n].pixels() for n in rng.integers(len(photographs), size=given.copies)
        )
        copies = [np.asarray(damage(Image.fromarray(each), rng.random())) for each in originals]
        turned_away[name] = (
            1 - model.quality([Photograph(name, each) for each in copies]).usable.mean()
        )
    shares = pd.Series(turned_away, dtype=float)
    shares["all damaged"], shares["undamaged"] = shares.mean(), 1 - own.usable.mean()
    print(f"The share that is not usable:\n{shares.round(3).to_string()}")


if __name__ == "__main__":
    main()
