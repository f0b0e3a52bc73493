"""A heat map, laid over the photograph that it explains."""

from dataclasses import dataclass
from io import BytesIO

import cv2
import numpy as np
from PIL import Image


@dataclass(frozen=True, repr=False)
class HeatMap:
    """`heat` has the photograph's own shape, and runs from 0 to 1 at its peak."""

    label: str
    probability: float
    heat: np.ndarray
    pixels: np.ndarray

    def __repr__(self) -> str:
        return f"<HeatMap of {self.label}, probability {self.probability:.2f}>"

    def overlay(self) -> Image.Image:
        """From blue to yellow as the heat rises. Where there is none, the photograph is unchanged."""
        shades = (self.heat * 255).astype(np.uint8)
        colours = cv2.applyColorMap(shades, cv2.COLORMAP_VIRIDIS)[..., ::-1]
        opacity = 0.7 * np.sqrt(self.heat)[..., None]
        return Image.fromarray(((1 - opacity) * self.pixels + opacity * colours).astype(np.uint8))

    def _repr_png_(self) -> bytes:
        self.overlay().save(png := BytesIO(), "PNG")
        return png.getvalue()
