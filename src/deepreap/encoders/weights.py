"""Pretrained weights: from Hugging Face at a pinned revision, or from a folder that the user names."""

from pathlib import Path
from typing import NamedTuple

from deepreap.cache import file_digest
from deepreap.errors import UserError

FILES = ("config.json", "model.safetensors")


class Source(NamedTuple):
    repository: str
    revision: str


SOURCES = {
    "dinov2_small": Source("facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056"),
    "dinov2_base": Source("facebook/dinov2-base", "f9e44c814b77203eaa57a6bdbbd535f21ede1415"),
    "inception_v3": Source("timm/inception_v3.tv_in1k", "393d84cc85c467d8fbc0dc81a65c04e87a32572c"),
    "resnet50": Source("timm/resnet50.a1_in1k", "767268603ca0cb0bfe326fa87277f19c419566ef"),
}
# Keras serves these weights itself, and they are not on Hugging Face.
KERAS_FILE = "resnet50v2_weights_tf_dim_ordering_tf_kernels_notop.h5"
KERAS_URL = f"https://storage.googleapis.com/tensorflow/keras-applications/resnet/{KERAS_FILE}"
KERAS_MD5 = "fac2f116257151a9d068a22e544a4917"


class Weights(NamedTuple):
    """A backbone's name, the file of its weights, and that file's sha256."""

    backbone: str
    file: str
    sha256: str


def _from_hub(source: Source, cache_dir: Path) -> Path:
    from huggingface_hub import hf_hub_download

    # With a full revision, a file that is already cached is found without the network.
    paths = [
        hf_hub_download(source.repository, name, revision=source.revision, cache_dir=cache_dir)
        for name in FILES
    ]
    return Path(paths[-1])


def _from_keras(cache_dir: Path) -> Path:
    import pooch

    return Path(pooch.retrieve(KERAS_URL, f"md5:{KERAS_MD5}", KERAS_FILE, cache_dir))


def _from_folder(backbone: str, folder: Path) -> Path:
    name = FILES[-1] if backbone in SOURCES else KERAS_FILE
    for path in (folder / backbone / name, folder / name):
        if path.is_file():
            return path
    raise UserError(
        f"`weights_dir` has no weights for {backbone}: expected {folder / backbone / name}."
    )


def find_weights(backbone: str, cache_dir: str | Path, folder: str | Path | None = None) -> Weights:
    store = Path(cache_dir).expanduser() / "weights"
    if folder is not None:
        path = _from_folder(backbone, Path(folder).expanduser())
    else:
        try:
            path = (
                _from_hub(SOURCES[backbone], store) if backbone in SOURCES else _from_keras(store)
            )
        except Exception as error:  # Each client has its own family of network errors.
            raise UserError(
                f"The weights of {backbone} could not be downloaded ({type(error).__name__}). Check "
                "the network and the free disk space, or name a folder in `weights_dir`."
            ) from error
    return Weights(backbone, str(path.absolute()), file_digest(path))
