"""Score a saved model's heat maps against known lesions.

python -m benchmarks.heat_maps drawn results/demo
python -m benchmarks.heat_maps masks MODEL LABEL IMAGES MASK_FOLDER...
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from deepreap.cohort.synthetic import LESION_RADIUS
from deepreap.io.decoding import decode
from deepreap.io.files import read_json, read_table
from deepreap.io.framing import brightest_channel, frame
from deepreap.io.listing import list_pictures
from deepreap.models.classifier import Classifier


def peak_hits(model: Classifier, folder: Path, names: pd.Index) -> pd.Series:
    """For each drawn lesion of these images, whether its label's peak lies within it."""
    lesions = read_table(folder / "lesions.txt").set_index("image")
    hits = []
    for name, label, x, y in lesions[lesions.index.isin(names)].itertuples():
        heat = model.explain(folder / name, label)[0].heat
        row, column = np.unravel_index(heat.argmax(), heat.shape)
        hits.append((name, np.hypot(row - y, column - x) <= LESION_RADIUS))
    return pd.DataFrame(hits).set_index(0)[1]


def heat_on_masks(model: Classifier, label: str, images: Path, masks: list[Path]) -> pd.DataFrame:
    """Mean heat on lesion pixels over mean heat on the retina, beside that of centred blobs."""
    rows = []
    for name in list_pictures(images).files:
        pixels = decode(images / name)
        size, box = pixels.shape[1::-1], frame(pixels)
        files = (folder / Path(name).with_suffix(".png") for folder in masks)
        lesion = np.any(
            [
                np.asarray(Image.open(file).convert("L").resize(size, Image.Resampling.NEAREST))
                for file in files
            ],
            0,
        )
        down, across = np.ogrid[: len(pixels), : pixels.shape[1]]
        distance = (
            np.hypot(down - box.top - box.height / 2, across - box.left - box.width / 2) / box.width
        )
        maps = {
            f"blob of width {width}": np.exp(-((distance / width) ** 2) / 2)
            for width in (0.1, 0.15, 0.25)
        }
        maps["model"] = model.explain(pixels, label)[0].heat
        retina = brightest_channel(pixels) > 20
        rows.append({key: heat[lesion].mean() / heat[retina].mean() for key, heat in maps.items()})
    return pd.DataFrame(rows)


def main(kind: str, first: str, *rest: str) -> None:
    if kind == "drawn":
        images = Path(first, "images")
        folder = Path(read_json(images / "work/source.json")["folder"])
        test = pd.Index(read_table(images / "grouped/split.csv").query("part == 'test'").image)
        hits = peak_hits(Classifier.load(images / "model"), folder, test)
        whole = hits.groupby(level=0).all()
        print(
            f"The peak is on {hits.sum()} of {len(hits)} lesions, "
            f"and on all in {whole.sum()} of {len(whole)} images."
        )
    else:
        model = Classifier.load(first)
        print(
            heat_on_masks(model, rest[0], Path(rest[1]), list(map(Path, rest[2:])))
            .agg(["mean", "median", "min"])
            .T.round(2)
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
