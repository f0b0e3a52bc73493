"""What the image files say of themselves, by their names and their DICOM tags."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import pandas as pd

from deepreap.cohort.identifiers import id_key
from deepreap.cohort.reading.image_names import ImageNames
from deepreap.cohort.reading.sides import side_in_file_name
from deepreap.errors import UserError
from deepreap.io.dicom import Tags, read_tags
from deepreap.io.listing import is_dicom
from deepreap.progress import announce

# What anonymising programs leave in place of a patient's id.
_PLACEHOLDER = re.compile(r"anon(ym(ous|i[sz]ed))?|unknown|none|removed|[x*?-]+")
_MOST_FILES_OF_A_LONE_ID = 20


def _patient_in_name(file: str, pattern: re.Pattern[str]) -> str | None:
    found = pattern.search(PurePosixPath(file).name) or pattern.search(file)
    return found[min(1, pattern.groups)] if found else None


def _real_ids(ids: pd.Series) -> pd.Series:
    given = ids.dropna()
    is_placeholder = given.map(lambda each: bool(_PLACEHOLDER.fullmatch(id_key(each)))).astype(bool)
    is_placeholder |= given.nunique() == 1 and len(given) > _MOST_FILES_OF_A_LONE_ID
    if is_placeholder.any():
        announce(
            f"{is_placeholder.sum()} DICOM files share a stand-in for the patient's id. It is not used."
        )
    return given[~is_placeholder]


def describe_files(folder: Path, files: Sequence[str], patient_pattern: str | None) -> pd.DataFrame:
    """By file: its `image` name and `source`, its `side`, and its patient in its name and in its tags."""
    try:
        pattern = re.compile(patient_pattern) if patient_pattern else None
    except re.error as error:
        raise UserError(f"`patient_pattern` is not a regular expression: {error}.") from None
    names, paths = ImageNames(files), [folder / file for file in files]
    tags = [read_tags(path) if is_dicom(path) else Tags() for path in paths]
    facts = {
        "image": [names.short_name(file) for file in files],
        "source": list(map(str, paths)),
        "side": [
            own.side or side_in_file_name(file) for own, file in zip(tags, files, strict=True)
        ],
        "patient_in_name": [_patient_in_name(file, pattern) if pattern else None for file in files],
        "patient_in_tags": [own.patient for own in tags],
    }
    table = pd.DataFrame(facts, pd.Index(files, name="file"), dtype=object)
    return table.assign(patient_in_tags=_real_ids(table.patient_in_tags))
