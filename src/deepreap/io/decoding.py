"""Turn an image file, in any of the forms that cameras and editors write, into upright RGB."""

import warnings
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from deepreap.io.deep_pixels import as_bytes, as_rgb
from deepreap.io.dicom import dicom_picture
from deepreap.io.errors import UnreadableImage, require_few_enough_pixels
from deepreap.io.limits import MAX_PIXELS
from deepreap.io.listing import is_dicom

# A JPEG is decoded at a half or a quarter of its size when that leaves this many pixels a side.
_SMALLEST_SIDE = 1024
_TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_JPEG_SCAN = b"\xff\xda"
# For each value of the orientation tag: whether to mirror, and then how many quarter turns.
_TURNS = {2: (1, 0), 3: (0, 2), 4: (1, 2), 5: (1, 1), 6: (0, 3), 7: (1, 3), 8: (0, 1)}


def decode(path: str | Path) -> np.ndarray:
    """Return 8-bit RGB. The content decides the format, not the file's ending."""
    warnings.simplefilter("ignore", Image.DecompressionBombWarning)
    try:
        if is_dicom(path):
            picture = dicom_picture(Path(path))
            return (
                _decode_common(BytesIO(picture))
                if isinstance(picture, bytes)
                else _reduced_like_a_jpeg(picture)
            )
        with open(path, "rb") as file:
            return (
                _decode_tiff(Path(path)) if file.read(4) in _TIFF_STARTS else _decode_common(file)
            )
    except UnreadableImage:
        raise
    except Image.DecompressionBombError:
        raise UnreadableImage(f"has more than the limit of {MAX_PIXELS:,} pixels") from None
    except UnidentifiedImageError:
        raise UnreadableImage("is not a JPEG, PNG, TIFF, BMP or DICOM image") from None
    except Exception as error:  # Each decoder has errors of its own, and no file may end a job.
        raise UnreadableImage(f"is cut off or damaged ({' '.join(str(error).split())})") from None


def _reduced_like_a_jpeg(pixels: np.ndarray) -> np.ndarray:
    """So that a photograph is cropped and scored alike, in whichever of the two forms it comes."""
    factor = next(
        each for each in (8, 4, 2, 1) if each == 1 or min(pixels.shape[:2]) >= each * _SMALLEST_SIDE
    )
    # In floating point: whole numbers would round every half upwards, and brighten the picture.
    channels = [Image.fromarray(pixels[..., n].astype(np.float32)).reduce(factor) for n in range(3)]
    return np.rint(np.dstack(list(map(np.asarray, channels)))).astype(np.uint8)


def _upright(pixels: np.ndarray, orientation: object) -> np.ndarray:
    is_mirrored, turns = _TURNS.get(orientation, (0, 0)) if isinstance(orientation, int) else (0, 0)
    return np.ascontiguousarray(np.rot90(pixels[:, ::-1] if is_mirrored else pixels, turns))


def _from_deep(deep: np.ndarray) -> np.ndarray:
    """Grey or RGB, of more than 8 bits, with or without transparency."""
    channels = deep.reshape(*deep.shape[:2], -1)
    colours = 3 if channels.shape[2] >= 3 else 1
    pixels = as_bytes(channels[..., :colours])
    if channels.shape[2] > colours:
        # Transparency has a range of its own, and must not set the colours'.
        opacity = channels[..., colours, None]
        pixels = np.rint(pixels * (opacity / max(opacity.max(), 1))).astype(np.uint8)
    return as_rgb(pixels)


def _from_pillow(image: Image.Image) -> np.ndarray:
    if image.has_transparency_data:
        black = Image.new("RGBA", image.size, "black")
        image = Image.alpha_composite(black, image.convert("RGBA"))
    return np.asarray(image.convert("RGB"))


def _require_whole_jpeg(content: bytes) -> None:
    """A broken copy leaves zeros, which Pillow draws without complaint. So can a black margin."""
    if content.find(bytes(512), content.rfind(_JPEG_SCAN)) >= 0:
        import simplejpeg

        simplejpeg.decode_jpeg(content, min_height=1, min_width=1, strict=True)


def _whole(file: BinaryIO) -> bytes:
    file.seek(0)
    return file.read()


def _decode_common(file: BinaryIO) -> np.ndarray:
    with Image.open(file, formats=("JPEG", "PNG", "BMP")) as image:
        require_few_enough_pixels(image.width * image.height)
        if image.format == "PNG" and ";16" in str(image.tile[0].args):
            # Pillow would keep only the high bytes, which a 12-bit sensor hardly uses.
            image.load()
            deep = np.asarray(
                cv2.imdecode(np.frombuffer(_whole(file), np.uint8), cv2.IMREAD_UNCHANGED)
            )
            pixels = _from_deep(
                deep if deep.ndim == 2 else deep[..., [2, 1, 0, 3][: deep.shape[2]]]
            )
        else:
            image.draft(None, (_SMALLEST_SIDE, _SMALLEST_SIDE))
            pixels = _from_pillow(image)
        if image.format in ("JPEG", "MPO"):
            _require_whole_jpeg(_whole(file))
        return _upright(pixels, image.getexif().get(ExifTags.Base.Orientation))


def _decode_tiff(path: Path) -> np.ndarray:
    """Of its largest page, since a thumbnail may come first."""
    import imagecodecs  # noqa: F401  tifffile decompresses with it.
    import tifffile

    with tifffile.TiffFile(path) as tiff:
        pages = [each.aspage() for each in tiff.pages]
        number, page = max(
            enumerate(pages), key=lambda each: each[1].imagewidth * each[1].imagelength
        )
        require_few_enough_pixels(page.imagewidth * page.imagelength)
        if np.max(page.bitspersample) > 8:
            if page.photometric > tifffile.PHOTOMETRIC.RGB:
                raise UnreadableImage("has more than 8 bits, and is neither grey nor RGB")
            deep = page.asarray()
            pixels = _from_deep(np.moveaxis(deep, 0, -1) if page.axes == "SYX" else deep)
            is_negative = page.photometric == tifffile.PHOTOMETRIC.MINISWHITE
            return _upright(
                255 - pixels if is_negative else pixels, page.tags.valueof("Orientation")
            )
    # From memory: when Pillow maps a turned file from the disk, it scrambles the rows.
    with Image.open(BytesIO(path.read_bytes()), formats=("TIFF",)) as image:
        image.seek(number)
        # Pillow turns a TIFF upright by itself.
        return _from_pillow(image)
