"""The Diabetic Retinopathy Debrecen table (Antal and Hajdu, 2014; UCI data set 329; CC BY 4.0)."""

import hashlib
import io
import zipfile
from pathlib import Path

import numpy as np
import requests

from deepreap.cache import atomic
from deepreap.errors import UserError

URL = "https://archive.ics.uci.edu/static/public/329/diabetic+retinopathy+debrecen.zip"
ARFF = "messidor_features.arff"
ARFF_SHA256 = "b83485dd519127ac1ba06a95da5f1d12d4bde2a362eb32d7d353bdcabfa08a93"
ROWS = 1151
COLUMNS = (
    "quality",
    "prescreening",
    *(f"microaneurysms_{level}" for level in range(1, 7)),
    *(f"exudates_{level}" for level in range(1, 9)),
    "macula_to_disc",
    "disc_diameter",
    "am_fm_class",
)
_VALUES_SHA256 = "c165987c57520eb833299db17d4b234ed438f1457c7ca9beaf6e4c91ef6b7b69"


def values_digest(features: np.ndarray, target: np.ndarray) -> str:
    """The same for any order of rows and any way of writing the numbers."""
    values = np.rint(np.nan_to_num(np.column_stack([features, target]), nan=-1) * 1e6)
    return hashlib.sha256(values[np.lexsort(values.T)].astype("<i8").tobytes()).hexdigest()


def is_debrecen(features: np.ndarray, target: np.ndarray) -> bool:
    return (
        features.shape == (ROWS, len(COLUMNS)) and values_digest(features, target) == _VALUES_SHA256
    )


def download(cache_dir: Path, url: str = URL, sha256: str = ARFF_SHA256) -> Path:
    """The checksum is the ARFF's, since UCI may pack it anew."""
    path = cache_dir / "uci" / ARFF
    if path.exists():
        return path
    advice = f"Run again, or get {ARFF} from UCI and use `--config table=FILE`."
    try:
        response = requests.get(url, timeout=60)
        response.raise_for_status()
        content = zipfile.ZipFile(io.BytesIO(response.content)).read(ARFF)
    except (requests.RequestException, zipfile.BadZipFile, KeyError) as error:
        raise UserError(
            f"The download from UCI failed or was cut off ({error}). {advice}"
        ) from None
    if hashlib.sha256(content).hexdigest() != sha256:
        raise UserError(f"The file from UCI does not have the expected checksum. {advice}")
    with atomic(path) as scratch:
        scratch.write_bytes(content)
    return path
