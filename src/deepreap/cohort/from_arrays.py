"""Photographs and labels that a program already holds."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from deepreap.cohort.cohort import Cohort
from deepreap.cohort.draft import Draft
from deepreap.cohort.gradings import as_gradings, finding_values
from deepreap.cohort.inspection import photographs_in
from deepreap.cohort.patients import keys_of
from deepreap.cohort.reading.image_names import ImageNames
from deepreap.cohort.targets import Targets
from deepreap.errors import UserError
from deepreap.io.archives import image_files
from deepreap.io.photograph import Photograph

# A cohort; a folder, a zip or one file; one picture; or several files or pictures.
Images = Cohort | str | Path | np.ndarray | Sequence[str | Path | np.ndarray]


def as_photographs(
    images: Images, cache_dir: str | Path
) -> tuple[list[Photograph], dict[str, str]]:
    """The photographs, and why any other files of a folder are passed over.

    A file is named as briefly as tells it from the others, and an array by its place, from 0.
    """
    if isinstance(images, Cohort):
        return photographs_in(images), {}
    if isinstance(images, str | Path):
        folder, files, passed_over = image_files(Path(images).expanduser(), Path(cache_dir))
        naming = ImageNames(files)
        return [Photograph(naming.short_name(file), folder / file) for file in files], passed_over
    is_one = isinstance(images, np.ndarray) and images.dtype.kind not in "OU" and images.ndim < 4
    sources: list[Any] = [images] if is_one else list(images)
    paths = {n: str(each) for n, each in enumerate(sources) if not isinstance(each, np.ndarray)}
    naming = ImageNames(list(dict.fromkeys(paths.values())))
    return [
        Photograph(naming.short_name(paths[n]) if n in paths else str(n), source)
        for n, source in enumerate(sources)
    ], {}


def label_table(labels: Any, rows: int) -> pd.DataFrame:
    """Labels of 1, 0 and NaN, as a table whose columns have names."""
    table = pd.DataFrame(labels).rename(columns=str)
    if len(table) != rows:
        raise UserError(f"There are {rows} images, and {len(table)} rows of labels.")
    if not (table.isin([0, 1]) | table.isna()).all(axis=None):
        raise UserError("Each label must be 1, 0 or NaN for unknown. Read a grade from a sheet.")
    return table.astype(float)


def draft_from_arrays(
    photographs: Sequence[Photograph], labels: Any, patients: Sequence[Any] | None
) -> Draft:
    names = pd.Index([photograph.name for photograph in photographs], name="image")
    if names.has_duplicates:
        raise UserError(f"{names[names.duplicated()][0]} is among the images twice.")
    table = label_table(labels, len(names)).set_axis(names)
    if patients is not None and len(patients) != len(names):
        raise UserError(f"There are {len(names)} images, and {len(patients)} patients.")
    facts = ("side", "site", "split", "patient_id", "patient_in_tags", "patient_in_name")
    known = pd.DataFrame(index=names, columns=facts, dtype=object)
    known["source"] = pd.Series([each.source for each in photographs], names, object)
    if patients is not None:
        known["patient_id"] = pd.Series(list(patients), names, object).map(str, na_action="ignore")
    known = known.assign(
        file=names, name_scope="", patient=keys_of(known.patient_id), ungradable=False
    )
    return Draft(
        Cohort(known, Targets.findings(table), as_gradings(finding_values(table)), table[[]])
    )
