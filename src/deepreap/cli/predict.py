"""`deepreap predict` for images."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from deepreap.cohort.image_names import ImageNames
from deepreap.encoders.preparation import prepare
from deepreap.errors import UserError
from deepreap.io.archives import image_files
from deepreap.io.decoding import UnreadableImage, decode
from deepreap.io.files import write_table
from deepreap.io.listing import mark_as_output
from deepreap.models.heat_maps import heat_maps, overlay, predicted_pathologies
from deepreap.models.interface import prediction_table
from deepreap.models.saved import SavedModel
from deepreap.progress import progress, tell


def _draw(
    saved: SavedModel, folder: Path, files: Sequence[str], probabilities: np.ndarray, out: Path
) -> None:
    mark_as_output(out)
    for file, row in zip(progress(files, "Heat maps"), probabilities, strict=True):
        pixels = decode(folder / file)
        # An image with no predicted pathology still shows where its likeliest label comes from.
        labels = predicted_pathologies(saved, row) or [int(row.argmax())]
        for rank, (label, heat) in enumerate(
            zip(labels, heat_maps(saved, pixels, labels), strict=True), 1
        ):
            name = re.sub(r"\W+", "_", saved.labels[label])[:60]
            path = out / f"{file}.{rank}_{name}.png"
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(overlay(pixels, heat)).save(path, compress_level=1)


def predict_images(
    saved: SavedModel, source: Path, out: Path, cache_dir: Path, explain: bool
) -> None:
    folder, files = image_files(source, cache_dir)
    problems = {}

    def load(file: str) -> np.ndarray:
        try:
            return prepare(decode(folder / file), saved.preparation)
        except UnreadableImage as problem:
            # One bad file must not cost the rest their scores. Its row is dropped below.
            problems[file] = f"{file} {problem}"
            return np.zeros((saved.preparation["size"],) * 2 + (3,), np.uint8)

    scores, is_unfamiliar = saved.score(files, load)
    if len(problems) == len(files):
        raise UserError("\n".join(problems.values()))
    naming = ImageNames(files)
    names = np.array([naming.short_name(file) for file in files], object)
    is_read = np.array([file not in problems for file in files])
    out.mkdir(parents=True, exist_ok=True)
    write_table(
        prediction_table(names[is_read], saved.labels, scores[is_read], saved.model.decisions),
        out / "predictions.csv",
    )

    unlike = "is unlike the training images, so its probabilities can't be trusted"
    reasons = [
        problems.get(file) or (f"{file} {unlike}" if flag else None)
        for file, flag in zip(files, is_unfamiliar, strict=True)
    ]
    flagged = pd.DataFrame({"image": names, "reason": reasons}).dropna()
    write_table(flagged, out / "flagged.csv")
    if len(flagged):
        tell(
            "\n".join(
                [
                    *flagged.reason.head(10),
                    f"{len(flagged)} of {len(files)} images are in {out / 'flagged.csv'}.",
                ]
            )
        )
    if explain:
        read = [file for file in files if file not in problems]
        _draw(
            saved,
            folder,
            read,
            saved.model.decisions.probabilities(scores[is_read]),
            out / "heat_maps",
        )
