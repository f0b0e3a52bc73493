"""Turn an image file, in any of the forms that cameras and editors write, into upright RGB."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from deepreap.data.limits import MAX_PIXELS
from deepreap.errors import UserError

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
            image.draft(None, (_SMALLEST_SIDE, _SMALLEST_SIDE))
            ImageOps.exif_transpose(image, in_place=True)
            return _as_rgb(image)
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise UnreadableImage("is not a JPEG, PNG, TIFF or BMP image") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise UnreadableImage(f"is cut off or damaged ({error})") from None


def _as_rgb(image: Image.Image) -> np.ndarray:
    if image.mode.startswith(("I", "F")):
        # Pillow would clip deep greys at 255. Sensors put 10 to 16 bits in a 16-bit file.
        grey = np.nan_to_num(np.asarray(image, np.float32)).clip(0)
        peak = grey.max()
        white = next((2**bits - 1 for bits in (1, 8, 10, 12, 14, 16) if peak < 2**bits), peak)
        image = Image.fromarray(np.rint(grey * (255 / white)).clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        black = Image.new("RGBA", image.size, "black")
        image = Image.alpha_composite(black, image.convert("RGBA"))
    return np.asarray(image.convert("RGB"))
