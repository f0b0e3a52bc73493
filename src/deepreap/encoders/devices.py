"""Set TensorFlow up for the cores and the GPU that a job was given."""

import fcntl
import os
import tempfile
import time
from itertools import cycle
from pathlib import Path

from deepreap.errors import UserError


def claim_card(cards: int, folder: Path) -> int:
    """Hold a card that no other job holds. The system frees it when this process ends."""
    folder.mkdir(parents=True, exist_ok=True)
    for card in cycle(range(cards)):
        lock = os.open(folder / f"gpu-{card}.lock", os.O_CREAT | os.O_RDWR)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            break
        except BlockingIOError:
            os.close(lock)
            time.sleep(0.2)
    return card


def configure(threads: int, gpu: bool, cards: int = 0) -> None:
    """Call before any other use of Keras. `cards` is set where no scheduler hands out the GPUs."""
    os.environ["KERAS_BACKEND"] = "tensorflow"
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    os.environ["TF_NUM_INTRAOP_THREADS"] = os.environ["TF_NUM_INTEROP_THREADS"] = str(threads)
    if not gpu:
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    elif cards:
        visible = os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(map(str, range(cards)))).split(
            ","
        )[:cards]
        folder = Path(tempfile.gettempdir(), f"deepreap-{os.getuid()}")
        os.environ["CUDA_VISIBLE_DEVICES"] = visible[claim_card(len(visible), folder)]
    import tensorflow as tf

    if gpu and not tf.config.list_physical_devices("GPU"):
        raise UserError(
            "This job asked for a GPU, and TensorFlow sees none. Check `nvidia-smi` on this "
            "machine and that the CUDA environment is in use, or set `gpu=false` to work on the CPU."
        )
