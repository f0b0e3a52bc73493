"""`deepreap predict`."""

import re
from pathlib import Path
from typing import Any

from deepreap.api.models import load
from deepreap.io.files import write_table
from deepreap.io.listing import mark_as_output
from deepreap.io.outputs import replacing_outputs
from deepreap.models.model_format import read_description
from deepreap.progress import announce, progress


def _save_heat_maps(model: Any, images: Path, scored: set[str], out: Path) -> None:
    from deepreap.cohort.reading.image_names import ImageNames
    from deepreap.io.archives import image_files

    mark_as_output(out)
    folder, files, _ = image_files(images, Path(model.settings.cache_dir))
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
    model = load(folder, **settings)
    if read_description(folder)["kind"] == "table":
        predictions = model.predict(source)
        with replacing_outputs(out) as scratch:
            write_table(predictions, scratch / "predictions.csv")
        return
    predictions, flagged, _ = model.score(source)
    with replacing_outputs(out) as scratch:
        write_table(predictions, scratch / "predictions.csv")
        write_table(flagged, scratch / "flagged.csv")
        if explain:
            _save_heat_maps(model, source, set(predictions.image), scratch / "heat_maps")
    if len(flagged):
        ending = f"{len(flagged)} files are listed in {out / 'flagged.csv'}."
        announce("\n".join([*flagged.reason.head(10), ending]))
