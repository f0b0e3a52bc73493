"""The patches that a patch head reads, in a form that is small enough to keep for every image."""

import numpy as np

from deepreap.encoders.pooling import View

# The other half of a photograph is plain retina, and teaches nothing.
_KEPT_SHARE = 0.5
_STEPS_PER_UNIT = 8


def as_bytes(values: np.ndarray) -> np.ndarray:
    return np.rint(values).clip(-127, 127).astype(np.int8)


def unusual_patches(view: View) -> tuple[np.ndarray, np.ndarray]:
    """The patches that differ most from the picture's mean one: a row of bytes each, and their cells.

    The depths are added up. Taking off the mean takes off much of what the camera adds.
    """
    values = np.sum([each.values for each in view], 0)
    values -= values.mean(0)
    order = np.argsort(-np.einsum("pc,pc->p", values, values), kind="stable")
    kept = order[: int(np.ceil(_KEPT_SHARE * len(order)))]
    return as_bytes(values[kept] * _STEPS_PER_UNIT), view[0].cells[kept]
