"""Whose eye each photograph shows, also where no sheet says so."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from deepreap.cohort.cohort import Cohort
from deepreap.cohort.from_arrays import Images, as_photographs
from deepreap.cohort.gradings import as_gradings
from deepreap.cohort.groups import join_groups
from deepreap.cohort.patients import joined_patients, name_scopes
from deepreap.cohort.reading.files import describe_files
from deepreap.cohort.targets import Targets
from deepreap.settings import Settings
from deepreap.settings.reading import DEFAULT_PATIENT_PATTERN


def _said_by_files(paths: dict[str, Path], folder: Path, pattern: str | None) -> pd.DataFrame:
    files = [path.relative_to(folder).as_posix() for path in paths.values()]
    facts = describe_files(folder, files, pattern).reset_index()
    facts = facts.assign(image=list(paths), patient_id=None).set_index("image")
    facts["name_scope"] = name_scopes(facts) if pattern == DEFAULT_PATIENT_PATTERN else ""
    return facts[["file", "side"]].assign(patient=joined_patients(facts, np.zeros((0, 2), int)))


def identify(images: Images, settings: Settings) -> tuple[Cohort, dict[str, str]]:
    """`images` as a cohort, and why any other files of a folder are passed over.

    Patients and sides come from file names and DICOM tags. No picture is opened, so repeats of an
    eye are not looked for.
    """
    if isinstance(images, Cohort):
        return images, {}
    photographs, passed_over = as_photographs(images, settings.cache_dir)
    sources = pd.Series({each.name: each.source for each in photographs}, dtype=object)
    table = sources.rename_axis("image").to_frame("source")
    paths = {name: path.absolute() for name, path in sources.items() if isinstance(path, Path)}
    if paths:
        folder = Path(os.path.commonpath([path.parent for path in paths.values()]))
        # A pattern may name the folders below the one that was given.
        if isinstance(images, str | Path) and Path(images).is_dir():
            folder = Path(images).absolute()
        table = table.join(_said_by_files(paths, folder, settings.patient_pattern))
    table = table.reindex(columns=["source", "file", "patient", "side"])
    table["eye"], table["group"] = range(len(table)), join_groups([table.patient.to_numpy()])
    return Cohort(table, Targets(), as_gradings(table[[]]), table[[]]), passed_over


def patients_and_eyes(photographs: pd.DataFrame) -> pd.DataFrame:
    """Each image's `patient` and `side`, and a number for its `eye`.

    Where nothing names the patient, the first image of its group lends its name.
    """
    names = photographs.index.to_series().astype(object)
    patients = photographs.patient.astype(object)
    stand_ins = patients.groupby(photographs.group).transform("first")
    stand_ins = stand_ins.fillna(names.groupby(photographs.group).transform("first"))
    patients, sides = patients.fillna(stand_ins), photographs.side.astype(object)
    # A photograph that is filed under two patients is an eye of each.
    by_vessels = patients + "/" + photographs.eye.astype(str).astype(object)
    eyes = join_groups([by_vessels.to_numpy(), (patients + "/" + sides).to_numpy()])
    return pd.DataFrame({"patient": patients, "side": sides, "eye": eyes})
