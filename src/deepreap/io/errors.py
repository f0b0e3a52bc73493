"""Why a file gives no picture. Each message completes a sentence that starts with the file's name."""

from deepreap.errors import UserError
from deepreap.io.limits import MAX_PIXELS


class UnreadableImage(UserError):
    """It should be a photograph, and can't be read as one."""


class NotAPhotograph(UnreadableImage):
    """It is sound, but holds something else, such as a report or a volume scan."""


def require_few_enough_pixels(count: int) -> None:
    if count > MAX_PIXELS:
        raise UnreadableImage(f"has more than the limit of {MAX_PIXELS:,} pixels")
