"""Pretrained weights: from their source at a fixed revision, or from the user's own disk."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

from deepreap.backbones import (
    BACKBONES,
    CONFIG,
    ONNX,
    PREPROCESSING,
    Backbone,
    HubSource,
    UrlSource,
)
from deepreap.cache import atomic, file_digest, make_private
from deepreap.errors import UserError

_HUB_NAME = re.compile(r"(\w[\w.-]*/[\w.-]+)(?:@([\w.-]+))?")
# How a saved model names a network on its maker's disk: without the path, which is private.
_OWN_NAME = re.compile(r"([^/]+)@[0-9a-f]{12}")


class Weights(NamedTuple):
    """A backbone's name, the file of its weights, and that file's sha256.

    A name that is not built in ends in "@" and a revision or a checksum, so it never means other weights.
    """

    backbone: str
    file: str
    sha256: str

    @classmethod
    def named_in(cls, record: Mapping[str, Any]) -> Self:
        return cls(*(record[field] for field in cls._fields))

    def record(self) -> Backbone:
        from deepreap.encoders.own_backbones import backbone_record

        return backbone_record(self.backbone, self.file)


def _from_hub(source: HubSource, store: Path, is_built_in: bool) -> Path:
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    repository, revision = source.repository, source.revision
    # The user's own Hugging Face cache serves too, and neither needs the network.
    for cache in (store, None):
        found = [
            try_to_load_from_cache(repository, n, cache, revision) for n in (source.file, CONFIG)
        ]
        if all(isinstance(each, str) for each in found):
            return Path(str(found[0]))
    if not is_built_in:
        with suppress(errors.RemoteEntryNotFoundError):
            hf_hub_download(repository, PREPROCESSING, revision=revision, cache_dir=store)
    for name in (CONFIG, source.file):
        path = hf_hub_download(repository, name, revision=revision, cache_dir=store)
    return Path(path)


def _download(backbone: str, source: HubSource | UrlSource, store: Path) -> Path:
    try:
        if isinstance(source, HubSource):
            return _from_hub(source, store, backbone in BACKBONES)
        import pooch

        url = f"{source.folder}/{source.file}"
        return Path(pooch.retrieve(url, f"md5:{source.md5}", source.file, store))
    except Exception as error:  # Each client has its own family of network errors.
        advice = "the network and the free disk space, or name a folder in `weights_dir`."
        if backbone not in BACKBONES:
            advice = f"the name, that it has a {source.file}, your login if it is gated, {advice}"
        raise UserError(
            f"The weights of {backbone} could not be downloaded ({type(error).__name__}). Check {advice}"
        ) from error


def _in_folder(folder: Path, name: str, file: str) -> Path:
    wanted = (
        [folder / name] if name.lower().endswith(ONNX) else [folder / name / file, folder / file]
    )
    if not (found := [path for path in wanted if path.is_file()]):
        raise UserError(f"`weights_dir` has no weights for {name}: expected {wanted[0]}.")
    return found[0]


def _own(path: Path, store: Path) -> Weights:
    """The cache remembers where it lies, so that a model that needs it opens on this computer."""
    path = path.absolute()
    file = path if path.suffix.lower() == ONNX else path / HubSource.file
    if not file.is_file():
        raise UserError(
            f"`frozen.backbone` names {path}, which is neither an ONNX file nor a folder with a "
            f"{HubSource.file}."
        )
    digest = file_digest(file)
    name = f"{path.name}@{digest[:12]}"
    with atomic(store / "own" / name) as scratch:
        scratch.write_text(str(file), "utf-8")
    return Weights(name, str(file), digest)


def _remembered(backbone: str, store: Path) -> Path | None:
    with suppress(OSError):
        path = Path((store / "own" / backbone).read_text("utf-8"))
        if file_digest(path).startswith(backbone.rpartition("@")[2]):
            return path
    return None


def find_weights(backbone: str, cache_dir: str | Path, folder: str | Path | None = None) -> Weights:
    """`backbone` is a built-in name, a folder, an ONNX file, or OWNER/NAME on Hugging Face.

    Any but one that is given by its path is looked for in `folder`, if there is one.
    """
    store = Path(cache_dir).expanduser() / "weights"
    make_private(store.parent)
    if backbone in BACKBONES:
        source = BACKBONES[backbone].source
    elif Path(backbone).expanduser().exists():
        return _own(Path(backbone).expanduser(), store)
    elif (on_hub := _HUB_NAME.fullmatch(backbone)) and not backbone.lower().endswith(ONNX):
        source = HubSource(on_hub[1], on_hub[2] or "main")
    elif _OWN_NAME.fullmatch(backbone):
        source = None
    else:
        raise UserError(f"`frozen.backbone` names {backbone}, which does not exist.")

    name = backbone.rpartition("@")[0] or backbone
    if source is None and (remembered := _remembered(backbone, store)):
        path = remembered
    elif folder is not None:
        file = source.file if source else HubSource.file
        path = _in_folder(Path(folder).expanduser(), Path(name).name, file)
    elif source:
        path = _download(backbone, source, store)
    else:
        raise UserError(
            f"The model needs the backbone {name}, which its maker had on their own disk. Get those "
            "files, and name the folder that holds them in `--weights-dir`."
        )
    if backbone not in BACKBONES and "@" not in backbone:
        if folder is not None:
            return _own(path.parent, store)
        # Hugging Face names a snapshot's folder after its revision.
        backbone = f"{name}@{path.parent.name}"
    return Weights(backbone, str(path.absolute()), file_digest(path))
