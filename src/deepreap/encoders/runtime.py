"""Run a frozen backbone, compiled for this processor, on one picture for each core."""

import threading
from pathlib import Path

import cv2
import numpy as np

from deepreap.backbones import BACKBONES
from deepreap.encoders.export import exported, import_openvino
from deepreap.encoders.pooling import FeatureMap, View
from deepreap.encoders.weights import Weights
from deepreap.io import framing


def patches_to_run(picture: np.ndarray, patch: int) -> np.ndarray:
    """The patches that are well on the retina; all of them if the picture shows none."""
    middles = (np.arange(len(picture) // patch) + 0.5) * patch
    if not (retina := framing.find_retina(picture)):
        return np.arange(len(middles) ** 2)
    # A patch whose middle is on the very rim is half black.
    inner = framing.Box(retina.top + 2, retina.left + 2, retina.height - 4, retina.width - 4)
    return np.flatnonzero(framing.in_disc(inner, middles, middles))


class CompiledBackbone:
    """Several threads may call it at once, up to `threads`.

    With `may_round`, it computes in 16 bits where the processor is built for that.
    """

    def __init__(
        self,
        weights: Weights,
        size: int,
        mirror: bool,
        cache_dir: str | Path,
        threads: int = 1,
        may_round: bool = False,
    ) -> None:
        core = import_openvino().Core()
        rounds = may_round and "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        settings = {
            "NUM_STREAMS": threads,
            "INFERENCE_NUM_THREADS": threads,
            "ENABLE_CPU_PINNING": False,
            "INFERENCE_PRECISION_HINT": "bf16" if rounds else "f32",
        }
        self._compiled = core.compile_model(exported(weights, size, cache_dir), "CPU", settings)
        self._patch = BACKBONES[weights.backbone].patch
        self._mirror, self._local = mirror, threading.local()
        # OpenVINO's bindings can deadlock when two threads are the first to hand them an array.
        self.maps(np.zeros((size, size, 3), np.uint8))

    def _run(self, *inputs: np.ndarray) -> list[np.ndarray]:
        if not hasattr(self._local, "request"):
            self._local.request = self._compiled.create_infer_request()
        return [output[0] for output in self._local.request.infer(list(inputs)).values()]

    def maps(self, picture: np.ndarray) -> list[FeatureMap]:
        pixels = picture[None].astype(np.float32)
        if self._patch is None:
            return [
                FeatureMap(
                    x.reshape(len(x) ** 2, -1),
                    np.arange(len(x) ** 2),
                    len(x),
                    np.zeros(0, np.float32),
                )
                for x in self._run(pixels)
            ]
        cells, maps = patches_to_run(picture, self._patch), []
        for tokens in self._run(pixels, np.r_[0, cells + 1][None].astype(np.int32)):
            # A few tokens grow very large, and would drown the rest.
            tokens -= tokens.mean(1, keepdims=True)
            tokens /= np.sqrt(np.einsum("tc,tc->t", tokens, tokens) / tokens.shape[1])[:, None]
            maps.append(FeatureMap(tokens[1:], cells, len(picture) // self._patch, tokens[0]))
        return maps

    def views(self, picture: np.ndarray) -> list[View]:
        """A left eye, mirrored, looks like a right eye. Both views' cells are the picture's own."""
        views: list[View] = [self.maps(picture)]
        if self._mirror:
            views.append([each.mirrored() for each in self.maps(cv2.flip(picture, 1))])
        return views
