"""Pretrained weights: from their source at a pinned revision, or from a folder that the user names."""

from pathlib import Path
from typing import NamedTuple

from deepreap.backbones import BACKBONES, HubSource, UrlSource
from deepreap.cache import file_digest, make_private
from deepreap.errors import UserError


class Weights(NamedTuple):
    """A backbone's name, the file of its weights, and that file's sha256."""

    backbone: str
    file: str
    sha256: str


def _download(source: HubSource | UrlSource, store: Path) -> Path:
    if isinstance(source, UrlSource):
        import pooch

        url = f"{source.folder}/{source.file}"
        return Path(pooch.retrieve(url, f"md5:{source.md5}", source.file, store))
    from huggingface_hub import hf_hub_download

    # With a full revision, a file that is already cached is found without the network.
    for name in ("config.json", source.file):
        path = hf_hub_download(source.repository, name, revision=source.revision, cache_dir=store)
    return Path(path)


def _from_folder(backbone: str, folder: Path) -> Path:
    name = BACKBONES[backbone].source.file
    for path in (folder / backbone / name, folder / name):
        if path.is_file():
            return path
    raise UserError(
        f"`weights_dir` has no weights for {backbone}: expected {folder / backbone / name}."
    )


def find_weights(backbone: str, cache_dir: str | Path, folder: str | Path | None = None) -> Weights:
    if folder is not None:
        path = _from_folder(backbone, Path(folder).expanduser())
    else:
        make_private(Path(cache_dir).expanduser())
        try:
            path = _download(BACKBONES[backbone].source, Path(cache_dir).expanduser() / "weights")
        except Exception as error:  # Each client has its own family of network errors.
            raise UserError(
                f"The weights of {backbone} could not be downloaded ({type(error).__name__}). Check "
                "the network and the free disk space, or name a folder in `weights_dir`."
            ) from error
    return Weights(backbone, str(path.absolute()), file_digest(path))
