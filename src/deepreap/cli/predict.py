"""`deepreap predict`."""

import re
from pathlib import Path
from typing import Any

from deepreap.api.models import load
from deepreap.io.files import write_table
from deepreap.io.listing import mark_as_output
from deepreap.models.model_format import read_description
from deepreap.progress import announce, progress


def _save_heat_maps(model: Any, images: Path, scored: set[str], out: Path) -> None:
    from deepreap.cohort.image_names import ImageNames
    from deepreap.io.archives import image_files

    mark_as_output(out)
    folder, files = image_files(images, Path(model.settings.cache_dir))
    naming = ImageNames(files)
    for file in progress(
        [each for each in files if naming.short_name(each) in scored], "Heat maps"
    ):
        for rank, heat_map in enumerate(model.explain(folder / file), 1):
            label = re.sub(r"\W+", "_", heat_map.label)[:60]
            path = out / f"{file}.{rank}_{label}.png"
            path.parent.mkdir(parents=True, exist_ok=True)
            heat_map.overlay().save(path, compress_level=1)


def write_predictions(
    folder: Path, source: Path, out: Path, explain: bool, **settings: Any
) -> None:
    model, flagged = load(folder, **settings), None
    if read_description(folder)["kind"] == "table":
        predictions = model.predict(source)
    else:
        predictions, flagged = model.score(source)
    out.mkdir(parents=True, exist_ok=True)
    write_table(predictions, out / "predictions.csv")
    if flagged is None:
        return
    write_table(flagged, out / "flagged.csv")
    if len(flagged):
        ending = f"{len(flagged)} images are listed in {out / 'flagged.csv'}."
        announce("\n".join([*flagged.reason.head(10), ending]))
    if explain:
        _save_heat_maps(model, source, set(predictions.image), out / "heat_maps")
