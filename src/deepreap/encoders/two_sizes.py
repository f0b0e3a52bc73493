"""The encoder of the model that users keep: the frozen encoder, and a pass at a finer size."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from deepreap.encoders.encoder import Encoder
from deepreap.encoders.frozen import FrozenEncoder
from deepreap.encoders.patches import unusual_patches
from deepreap.encoders.pooling import pool
from deepreap.io.arrays import ArrayStore
from deepreap.io.photograph import Photograph
from deepreap.progress import announce
from deepreap.source_code import behaviour


class TwoSizeEncoder(Encoder):
    """Gives a record for each photograph, with two fields.

    `pooled` has the pooled features of both sizes. `patches` is a function that reads the fine
    patches from the cache, since all of them would not fit in memory. Without a fine size, or
    with a backbone that has no patches, there is only the coarse size, and `patches` is None.
    """

    def __init__(self, coarse: FrozenEncoder, fine_size: int | None) -> None:
        super().__init__(coarse.preparation, coarse.cache_dir, coarse.threads)
        self.coarse, self.fine = coarse, None
        if fine_size and coarse.backbone.patch:
            self.fine = coarse.at_size(fine_size, mirror=False)
            recipe = self.fine.features.key, behaviour("encoders/patches")
            self._patches = ArrayStore(self.cache_dir, "patches", *recipe)

    def _fine_pass(self, photograph: Photograph) -> tuple[np.ndarray, np.ndarray]:
        assert self.fine
        views = self.fine.views(self.fine.picture(photograph))
        return (
            self._patches.put(photograph.digest, unusual_patches(views[0])[0]),
            self.fine.features.put(photograph.digest, pool(views).astype(np.float16)),
        )

    def patches(self, photograph: Photograph) -> np.ndarray:
        cached = self._patches.get(photograph.digest)
        return self._fine_pass(photograph)[0] if cached is None else cached

    def encode(self, photograph: Photograph) -> np.ndarray:
        with photograph.decoded_once():
            pooled, patches = self.coarse.encode(photograph), None
            if self.fine:
                cached = self.fine.features.get(photograph.digest)
                fine = self._fine_pass(photograph)[1] if cached is None else cached
                pooled, patches = np.r_[pooled, fine], partial(self.patches, photograph)
        fields = [("pooled", np.float16, pooled.shape), ("patches", object)]
        return np.array((pooled, patches), fields)

    def training_inputs(self, photographs: Sequence[Photograph]) -> np.ndarray:
        store = (self.fine or self.coarse).features
        new = {each.digest for each in photographs if each.digest not in store}
        if new:
            announce(
                f"{len(new)} of {len(photographs)} images need the saved model's backbone pass."
            )
        return self.stacked(self.encode, photographs, "Backbone")

    def describe(self) -> dict[str, Any]:
        return self.coarse.describe() | {"fine_size": self.fine and self.fine.preparation.size}
