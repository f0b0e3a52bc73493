"""`deepreap predict`."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from deepreap.api.models import load
from deepreap.io.files import write_table
from deepreap.io.listing import mark_as_output
from deepreap.io.outputs import replacing_outputs
from deepreap.progress import announce, progress


def _save_heat_maps(model: Any, photographs: pd.DataFrame, out: Path) -> None:
    mark_as_output(out)
    for file, source in progress(list(photographs[["file", "source"]].to_numpy()), "Heat maps"):
        for rank, heat_map in enumerate(model.explain(source), 1):
            label = re.sub(r"\W+", "_", heat_map.label)[:60]
            path = out / f"{file}.{rank}_{label}.png"
            path.parent.mkdir(parents=True, exist_ok=True)
            heat_map.overlay().save(path, compress_level=1)


def _write_screening(model: Any, images: Path, out: Path, explain: bool) -> None:
    # A table's model has no use for the libraries that read photographs.
    from deepreap.cohort.identifying import identify
    from deepreap.models.screening import screen

    cohort, passed_over = identify(images, model.settings)
    screening = screen(model, cohort, passed_over)
    with replacing_outputs(out) as scratch:
        screening.write(scratch)
        if explain:
            scored = cohort.photographs.loc[screening.predictions.image.unique()]
            _save_heat_maps(model, scored, scratch / "heat_maps")
    if len(flagged := screening.flagged):
        ending = f"{len(flagged)} files are listed in {out / 'flagged.csv'}."
        announce("\n".join([*flagged.reason.head(10), ending]))
    announce(str(screening))


def write_predictions(
    folder: Path, source: Path, out: Path, explain: bool, **settings: Any
) -> None:
    model = load(folder, **settings)
    is_of_photographs = hasattr(model, "explain")
    if is_of_photographs:
        _write_screening(model, source, out, explain)
    else:
        predictions = model.predict(source)
        with replacing_outputs(out) as scratch:
            write_table(predictions, scratch / "predictions.csv")
