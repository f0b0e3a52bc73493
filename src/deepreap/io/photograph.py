"""One photograph, from a file or from an array."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from deepreap.cache import file_digest
from deepreap.errors import UserError
from deepreap.io.decoding import decode
from deepreap.io.errors import UnreadableImage


def _as_rgb(array: np.ndarray) -> np.ndarray:
    pixels = np.dstack([array] * 3) if array.ndim == 2 else array
    if pixels.dtype != np.uint8 or pixels.shape[2:] != (3,) or pixels.size == 0:
        raise UserError(
            "An image must be an array of uint8, of shape (height, width, 3) in RGB or (height, "
            f"width). This one has {array.dtype} and the shape {array.shape}."
        )
    return np.ascontiguousarray(pixels)


class Photograph:
    """A name, and a file or an array that is read only when it is needed.

    `digest` is the sha256 of the file's bytes, if that was taken before.
    """

    def __init__(
        self, name: str, source: str | Path | np.ndarray, digest: str | None = None
    ) -> None:
        self.name, self._digest, self._was_seen_before = name, digest, digest is not None
        self.source = _as_rgb(source) if isinstance(source, np.ndarray) else Path(source)
        self._held: list[np.ndarray] | None = None

    def _present_digest(self) -> str:
        if isinstance(self.source, np.ndarray):
            shape = repr(self.source.shape).encode()
            return hashlib.sha256(shape + self.source.tobytes()).hexdigest()
        try:
            return file_digest(self.source)
        except OSError as error:
            raise UnreadableImage(f"can't be opened ({error.strerror})") from None

    @property
    def digest(self) -> str:
        """What the cache knows it by."""
        self._digest = self._digest or self._present_digest()
        return self._digest

    @contextmanager
    def decoded_once(self) -> Iterator[None]:
        """Within the block, the pixels are kept once they have been read."""
        before = self._held
        self._held = [] if before is None else before
        try:
            yield
        finally:
            self._held = before

    def pixels(self) -> np.ndarray:
        """Upright, 8-bit RGB."""
        if (held := self._held) is None:
            return self._read()
        if not held:
            held.append(self._read())
        return held[0]

    def _read(self) -> np.ndarray:
        if isinstance(self.source, np.ndarray):
            return self.source
        # Otherwise another picture's features would enter the cache under this one's digest.
        if self._was_seen_before and not (
            self.source.is_file() and self._present_digest() == self._digest
        ):
            raise UserError(
                f"{self.source} was changed or removed after it was read. Read the images again; "
                "in the workflow, run with `--forcerun fetch_images`."
            )
        return decode(self.source)
