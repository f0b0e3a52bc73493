"""Give any network in an ONNX file the form of a convolutional backbone."""

from typing import Any

import numpy as np

from deepreap.backbones import Backbone
from deepreap.errors import UserError


def _input_layout(network: Any, size: int) -> str:
    shape = network.inputs[0].partial_shape
    if len(network.inputs) == 1:
        for layout, wanted in (("NCHW", [1, 3, size, size]), ("NHWC", [1, size, size, 3])):
            if shape.compatible(type(shape)(wanted)):
                network.reshape(wanted)
                return layout
    raise UserError(
        f"The ONNX network must take one batch of RGB pictures, of {size} pixels a side. It takes "
        f"{', '.join(str(each.partial_shape) for each in network.inputs)}. Check `preparation.size`."
    )


def onnx_network(openvino: Any, backbone: Backbone, file: str, size: int) -> Any:
    """It takes pixels from 0 to 255, and its maps have their channels last."""
    network = openvino.Core().read_model(file)
    layout = openvino.Layout(_input_layout(network, size))
    steps = openvino.preprocess.PrePostProcessor(network)
    steps.input().tensor().set_layout(openvino.Layout("NHWC")).set_element_type(openvino.Type.f32)
    steps.input().model().set_layout(layout)
    steps.input().preprocess().mean(list(backbone.mean)).scale(list(backbone.spread))
    for number, output in enumerate(network.outputs):
        shape = list(output.shape)
        steps.output(number).tensor().set_element_type(openvino.Type.f32)
        if len(shape) == 4 and shape[2] == shape[3] and layout == openvino.Layout("NCHW"):
            steps.output(number).postprocess().convert_layout([0, 2, 3, 1])
        elif len(shape) not in (2, 3, 4) or np.ptp(shape[1:3]) * (len(shape) == 4):
            raise UserError(
                "Each output of the ONNX network must be a square map, a row of tokens or one "
                f"vector for each picture. One has the shape {shape}."
            )
    return steps.build()
