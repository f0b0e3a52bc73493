"""Convert a Keras backbone to OpenVINO's format, once, into the cache."""

import os
import shutil
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from deepreap.backbones import BACKBONES
from deepreap.cache import atomic, file_digest, fingerprint
from deepreap.encoders.weights import Weights
from deepreap.errors import UserError
from deepreap.source_code import SOURCE, behaviour


def import_openvino() -> Any:
    # Importing OpenVINO reports usage to Intel unless its telemetry package is out of reach.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    return openvino


def keras_backbone(backbone: str, file: str, size: int) -> Any:
    """The model whose outputs the frozen learner pools."""
    import keras

    from deepreap.encoders.convolutional import convolutional_backbone
    from deepreap.encoders.dinov2 import dinov2

    record = BACKBONES[backbone]
    if record.patch:
        return dinov2(record, file, size)
    whole = convolutional_backbone(backbone, file, size)
    return keras.Model(whole.input, [whole.get_layer(name).output for name in record.pooled_layers])


def network_key(weights: Weights, size: int) -> str:
    code = behaviour("encoders/export", "encoders/dinov2", "encoders/convolutional")
    return fingerprint(asdict(BACKBONES[weights.backbone]), weights.sha256, size, code)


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
                [
                    sys.executable,
                    "-m",
                    __name__,
                    weights.backbone,
                    weights.file,
                    str(size),
                    scratch.absolute() / "network.xml",
                ],
                env=os.environ | {"KERAS_BACKEND": "openvino"},
                cwd=SOURCE,
                stderr=subprocess.PIPE,
                text=True,
            )
            if done.returncode:
                print(done.stderr, file=sys.stderr)
                raise UserError(
                    f"{weights.file} could not be loaded as {weights.backbone}. If the file is damaged, "
                    "delete it and fetch it again. Or the disk may be full."
                )
            (scratch / _checksum(scratch)).touch()
    return folder / "network.xml"


def _export(backbone: str, file: str, size: str, target: str) -> None:
    # Keras would spend seconds importing TensorFlow, and not use it.
    sys.modules["tensorflow"] = None  # type: ignore[assignment]
    openvino = import_openvino()
    import keras

    del sys.modules["tensorflow"]
    model = keras_backbone(backbone, file, int(size))
    signature = keras.tree.map_structure(
        lambda x: keras.InputSpec(x.dtype, (1, *x.shape[1:])), model.input
    )
    model.export(target, "openvino", False, [signature])
    # Writing gives no error on a full disk, but reading back does.
    openvino.Core().read_model(target)


if __name__ == "__main__":
    _export(*sys.argv[1:])
