"""Photographs in DICOM files, and the patient and the eye that their tags name."""

import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np

from deepreap.io.deep_pixels import as_bytes, as_rgb
from deepreap.io.errors import NotAPhotograph, require_few_enough_pixels

_SIDES = {"L": "left", "R": "right"}


class Tags(NamedTuple):
    patient: str | None = None
    side: str | None = None


def read_tags(path: Path) -> Tags:
    """Empty if the file is damaged, which decoding it will report."""
    import pydicom

    # Its warnings quote the tags' text.
    warnings.filterwarnings("ignore", module="pydicom")
    try:
        tags = pydicom.dcmread(path, stop_before_pixels=True)
        side = str(tags.get("ImageLaterality") or tags.get("Laterality") or "")
        return Tags(str(tags.get("PatientID") or "").strip() or None, _SIDES.get(side.upper()))
    except Exception:  # A damaged file can fail in any part of the parser.
        return Tags()


def dicom_picture(path: Path) -> np.ndarray | bytes:
    """8-bit RGB, or the bytes of an ordinary JPEG inside, which is best decoded as any other."""
    import pydicom
    from pydicom import encaps, pixels, uid

    warnings.filterwarnings("ignore", module="pydicom")
    tags = pydicom.dcmread(path, stop_before_pixels=True)
    if "Rows" not in tags:
        if not (kind := tags.get("SOPClassUID")) or "Image Storage" in kind.name:
            raise ValueError("its tags end early")
        raise NotAPhotograph("is a DICOM file that holds no picture")
    if int(tags.get("NumberOfFrames") or 1) > 1:
        raise NotAPhotograph("is a DICOM file of several frames, not one photograph")
    require_few_enough_pixels(tags.Rows * tags.Columns)
    is_ordinary = tags.PhotometricInterpretation in ("YBR_FULL_422", "YBR_FULL", "MONOCHROME2")
    if is_ordinary and tags.file_meta.TransferSyntaxUID == uid.JPEGBaseline8Bit:
        return next(encaps.generate_frames(pydicom.dcmread(path).PixelData, number_of_frames=1))
    values = pixels.pixel_array(path)
    if tags.PhotometricInterpretation == "PALETTE COLOR":
        values = pixels.apply_color_lut(values, tags)[..., :3]
        return values if values.dtype == np.uint8 else as_bytes(values, 2**16 - 1)
    if values.dtype != np.uint8:
        # Writers often claim all 16 bits, whatever the sensor had.
        values = as_bytes(values, 2**tags.BitsStored - 1 if tags.BitsStored < 16 else None)
    return as_rgb(255 - values if tags.PhotometricInterpretation == "MONOCHROME1" else values)
