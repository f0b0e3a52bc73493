"""Grad-CAM (Selvaraju et al., 2017) for the finetune learner, by tf-explain."""

from collections.abc import Sequence

import keras
import numpy as np
from tf_explain.core.grad_cam import GradCAM

from deepreap.models.batches import never_alone


def finetuned_cams(
    network: keras.Model, layer: str, picture: np.ndarray, outputs: Sequence[int]
) -> list[np.ndarray]:
    cams = []
    for output in outputs:
        maps, gradients = GradCAM.get_gradients_and_filters(
            network, never_alone(picture[None]), layer, output, False
        )
        cam, _ = GradCAM.generate_ponderated_output(maps, gradients)
        # tf-explain leaves the ReLU out, and would show evidence against a label as heat.
        cams.append(np.maximum(cam.numpy().astype(np.float32), 0))
    return cams
