"""Grad-CAM (Selvaraju et al., 2017) for the finetune learner, by tf-explain."""

from collections.abc import Sequence

import numpy as np
from tf_explain.core.grad_cam import GradCAM

from deepreap.models.finetune import LAST_MAP, FinetunedModel


def finetuned_cams(
    model: FinetunedModel, picture: np.ndarray, labels: Sequence[int]
) -> list[np.ndarray]:
    cams = []
    for label in labels:
        maps, gradients = GradCAM.get_gradients_and_filters(
            model.network, picture[None], LAST_MAP, label, False
        )
        (cam,) = GradCAM.generate_ponderated_output(maps, gradients)
        # tf-explain leaves the ReLU out, and would show evidence against a label as heat.
        cams.append(np.maximum(cam.numpy().astype(np.float32), 0))
    return cams
