"""A photograph as the page shows it. It is encoded anew, so none of its file's tags reach the browser."""

from io import BytesIO
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
from PIL import Image, ImageOps

from deepreap.cache import file_digest
from deepreap.errors import UserError
from deepreap.io.decoding import decode
from deepreap.io.dicom import dicom_picture
from deepreap.io.listing import is_dicom
from deepreap.io.photograph import Photograph

View = Literal["colour", "red-free", "contrast"]
_SCREEN_SIDE = 2048
_JPEG_START = b"\xff\xd8"


def is_unchanged(photograph: Photograph) -> bool:
    source = photograph.source
    return (
        isinstance(source, Path) and source.is_file() and file_digest(source) == photograph.digest
    )


def _every_pixel(path: Path) -> np.ndarray:
    """`decode` shrinks a large JPEG or DICOM picture, since a network needs no more."""
    content = dicom_picture(path) if is_dicom(path) else path.read_bytes()
    if isinstance(content, np.ndarray):
        return content
    if not content.startswith(_JPEG_START):
        return decode(path)
    with Image.open(BytesIO(content)) as image:
        return np.asarray(ImageOps.exif_transpose(image).convert("RGB"))


def _for_the_screen(path: Path) -> np.ndarray:
    pixels = decode(path)
    if (scale := _SCREEN_SIDE / max(pixels.shape[:2])) >= 1:
        return pixels
    return cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def in_view(pixels: np.ndarray, view: View) -> np.ndarray:
    if view == "red-free":
        # Blood absorbs green light. That channel is dim, so its bright end is raised.
        green = np.ascontiguousarray(pixels[..., 1])
        return cv2.convertScaleAbs(green, alpha=235 / max(np.percentile(green[::4, ::4], 99.8), 80))
    if view == "contrast":
        lab = cv2.cvtColor(pixels, cv2.COLOR_RGB2LAB)
        lab[..., 0] = cv2.createCLAHE(3.0, (8, 8)).apply(np.ascontiguousarray(lab[..., 0]))
        return cv2.cvtColor(lab, cv2.COLOR_LAB2RGB)
    return pixels


def as_jpeg(photograph: Photograph, view: View, full: bool) -> bytes:
    if not is_unchanged(photograph):
        raise UserError("This photograph was changed or removed after the page was started.")
    path = Path(str(photograph.source))
    pixels = in_view(_every_pixel(path) if full else _for_the_screen(path), view)
    # Colour is kept for every pixel: a microaneurysm may be only a few across.
    Image.fromarray(pixels).save(encoded := BytesIO(), "JPEG", quality=95, subsampling=0)
    return encoded.getvalue()
