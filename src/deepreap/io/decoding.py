"""Turn an image file, in any of the forms that cameras and editors write, into upright RGB."""

import warnings
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from deepreap.errors import UserError
from deepreap.io.limits import MAX_PIXELS

# A JPEG is decoded at a half or a quarter of its size when that leaves this many pixels a side.
_SMALLEST_SIDE = 1024


class UnreadableImage(UserError):
    """Its message completes a sentence that starts with the file's name."""


def decode(path: str | Path) -> np.ndarray:
    """Return 8-bit RGB. The content decides the format, not the file's ending."""
    too_large = UnreadableImage(f"has more than the limit of {MAX_PIXELS:,} pixels")
    warnings.simplefilter("ignore", Image.DecompressionBombWarning)
    try:
        with Image.open(path, formats=("JPEG", "PNG", "TIFF", "BMP")) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            if image.mode == "RGB" and ";16" in str(image.tile[0].args):
                # Pillow would keep only the high bytes, which a 12-bit sensor hardly uses.
                image.load()
                return _as_bytes(
                    np.asarray(cv2.imread(str(path), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR_RGB))
                )
            image.draft(None, (_SMALLEST_SIDE, _SMALLEST_SIDE))
            ImageOps.exif_transpose(image, in_place=True)
            return _as_rgb(image)
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise UnreadableImage("is not a JPEG, PNG, TIFF or BMP image") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise UnreadableImage(f"is cut off or damaged ({error})") from None


def _as_bytes(deep: np.ndarray) -> np.ndarray:
    """Sensors put 10 to 16 bits in a 16-bit file, and only the brightest pixel tells how many."""
    values = np.nan_to_num(deep.astype(np.float32)).clip(0)
    peak = values.max()
    white = next((2**bits - 1 for bits in (1, 8, 10, 12, 14, 16) if peak < 2**bits), peak)
    return np.rint(values * (255 / white)).clip(0, 255).astype(np.uint8)


def _as_rgb(image: Image.Image) -> np.ndarray:
    if image.mode.startswith(("I", "F")):
        image = Image.fromarray(_as_bytes(np.asarray(image)))
    if image.has_transparency_data:
        black = Image.new("RGBA", image.size, "black")
        image = Image.alpha_composite(black, image.convert("RGBA"))
    return np.asarray(image.convert("RGB"))
