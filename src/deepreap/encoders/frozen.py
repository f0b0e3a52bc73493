"""The encoder of the frozen learner: a pretrained backbone, pooled into one row of features."""

import threading
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from deepreap.backbones import ONNX
from deepreap.encoders import engines
from deepreap.encoders.encoder import Encoder
from deepreap.encoders.export import network_key
from deepreap.encoders.pooling import View, pool
from deepreap.encoders.runtime import Runner
from deepreap.encoders.weights import Weights
from deepreap.errors import UserError
from deepreap.io.arrays import ArrayStore
from deepreap.io.photograph import Photograph
from deepreap.progress import announce
from deepreap.settings.images import Preparation
from deepreap.source_code import behaviour


class FrozenEncoder(Encoder):
    """Each image's features are cached as soon as they exist."""

    def __init__(
        self,
        weights: Weights,
        mirror: bool,
        preparation: Preparation,
        cache_dir: str | Path,
        threads: int = 1,
        on_gpu: bool = False,
        sixteen_bits: bool = False,
    ) -> None:
        self.weights, self.backbone, self.mirror = weights, weights.record(), mirror
        in_whole_patches = preparation.size - preparation.size % (self.backbone.patch or 1)
        preparation = preparation.model_copy(update={"size": in_whole_patches})
        super().__init__(preparation, cache_dir, threads)
        self.on_gpu, self.sixteen_bits = on_gpu, sixteen_bits
        if on_gpu and weights.file.lower().endswith(ONNX):
            raise UserError("An ONNX backbone runs only on the processor. Set `gpu=false`.")
        recipe = network_key(weights, preparation.size), mirror, sixteen_bits, self.pictures.key
        code = behaviour("encoders/runtime", "encoders/pooling")
        self.features = ArrayStore(cache_dir, "features", *recipe, code)
        self._runner: Runner | None = None
        self._compiling = threading.Lock()

    def _make_runner(self) -> Runner:
        weights, size, threads = self.weights, self.preparation.size, self.threads
        if self.on_gpu:
            network = engines.on_gpu(weights, size, threads)
        else:
            network = engines.on_processor(
                weights, size, self.cache_dir, threads, self.sixteen_bits
            )
        return Runner(self.backbone, network, size, self.mirror)

    def at_size(self, size: int, mirror: bool) -> FrozenEncoder:
        preparation = self.preparation.model_copy(update={"size": size})
        return FrozenEncoder(
            self.weights,
            mirror,
            preparation,
            self.cache_dir,
            self.threads,
            self.on_gpu,
            self.sixteen_bits,
        )

    def views(self, picture: np.ndarray) -> list[View]:
        """The features of every patch. The backbone is compiled when it is first needed."""
        with self._compiling:
            self._runner = self._runner or self._make_runner()
        return self._runner.views(picture)

    def encode(self, photograph: Photograph) -> np.ndarray:
        return self.features.get_or_make(
            photograph.digest, lambda: pool(self.views(self.picture(photograph)))
        )

    def training_inputs(self, photographs: Sequence[Photograph]) -> np.ndarray:
        new = {each.digest for each in photographs if each.digest not in self.features}
        announce(f"{len(new)} of {len(photographs)} images need the backbone.")
        return self.stacked(self.encode, photographs, "Backbone")

    def describe(self) -> dict[str, Any]:
        source = asdict(self.backbone.source) if self.backbone.source else {}
        backbone: dict[str, Any] = {"name": self.weights.backbone, "sha256": self.weights.sha256}
        backbone |= {"mirror": self.mirror, "sixteen_bits": self.sixteen_bits}
        backbone["colours"] = [*self.backbone.mean, *self.backbone.spread]
        return super().describe() | {"backbone": backbone | source}
