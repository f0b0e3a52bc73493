"""Convert a backbone to OpenVINO's format, once, into the cache."""

import os
import shutil
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from deepreap.backbones import ONNX, Backbone
from deepreap.cache import atomic, file_digest, fingerprint
from deepreap.encoders.weights import Weights
from deepreap.errors import MESSAGE_MARK, UserError
from deepreap.source_code import SOURCE, behaviour

_FILE = "network.xml"
_CODE = ("export", "transformer", "convolutional", "onnx_network")


def import_openvino() -> Any:
    # Importing OpenVINO reports usage to Intel unless its telemetry package is out of reach.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    return openvino


def keras_backbone(backbone: Backbone, file: str, size: int) -> Any:
    """The model whose outputs the frozen learner pools."""
    import keras

    from deepreap.encoders.convolutional import convolutional_backbone
    from deepreap.encoders.transformer import transformer

    if backbone.patch:
        return transformer(backbone, file, size)
    whole = convolutional_backbone(backbone.name, file, size)
    maps = [whole.get_layer(name).output for name in backbone.pooled_layers]
    return keras.Model(whole.input, maps)


def network_key(weights: Weights, size: int) -> str:
    code = behaviour(*(f"encoders/{name}" for name in _CODE))
    return fingerprint(asdict(weights.record()), weights.sha256, size, code)


def _checksum(folder: Path) -> str:
    return fingerprint(*map(file_digest, sorted(folder.glob("network.*"))))


def exported(weights: Weights, size: int, cache_dir: str | Path) -> Path:
    folder = Path(cache_dir).expanduser() / "networks" / network_key(weights, size)
    # Damaged weights would load without complaint, and give wrong features.
    if folder.is_dir() and not (folder / _checksum(folder)).exists():
        shutil.rmtree(folder, ignore_errors=True)
    if not folder.is_dir():
        with atomic(folder) as scratch:
            scratch.mkdir()
            # Keras has one backend for each process, and the caller's may be TensorFlow.
            done = subprocess.run(
                [sys.executable, "-m", __name__, *weights, str(size), scratch.absolute() / _FILE],
                env=os.environ | {"KERAS_BACKEND": "openvino"},
                cwd=SOURCE,
                stderr=subprocess.PIPE,
                text=True,
            )
            if done.returncode:
                details, _, message = done.stderr.partition(f"\n{MESSAGE_MARK}")
                print(details, file=sys.stderr)
                raise UserError(
                    message.strip()
                    or f"{weights.file} could not be loaded as {weights.backbone}. If the file is "
                    "damaged, delete it and fetch it again. Or the disk may be full."
                )
            (scratch / _checksum(scratch)).touch()
    return folder / _FILE


def _export(weights: Weights, size: int, target: str) -> None:
    openvino, backbone = import_openvino(), weights.record()
    if weights.file.lower().endswith(ONNX):
        from deepreap.encoders.onnx_network import onnx_network

        network = onnx_network(openvino, backbone, weights.file, size)
        openvino.save_model(network, target, compress_to_fp16=False)
    else:
        # Keras would spend seconds importing TensorFlow, and not use it.
        sys.modules["tensorflow"] = None  # type: ignore[assignment]
        import keras

        del sys.modules["tensorflow"]
        model = keras_backbone(backbone, weights.file, size)
        signature = keras.tree.map_structure(
            lambda x: keras.InputSpec(x.dtype, (1, *x.shape[1:])), model.input
        )
        model.export(target, "openvino", False, [signature])
    # Writing gives no error on a full disk, but reading back does.
    openvino.Core().read_model(target)


if __name__ == "__main__":
    *named, side, target = sys.argv[1:]
    try:
        _export(Weights(*named), int(side), target)
    except UserError as error:
        sys.exit(f"\n{MESSAGE_MARK}{error}")
