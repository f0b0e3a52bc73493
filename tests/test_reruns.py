"""Which code a result rests on, and what the cache survives."""

import shutil
import sys

import numpy as np
import pytest
from conftest import ROOT, finished

from deepreap.encoders.export import exported
from deepreap.encoders.weights import find_weights
from deepreap.io.arrays import ArrayStore
from deepreap.source_code import files_behind

PACKAGE = {
    "pack/__init__.py": "from . import eager\nif TYPE_CHECKING:\n    from pack.lazy import Late",
    "pack/eager.py": "",
    "pack/lazy.py": "",
    "pack/far.py": "",
    "pack/unused.py": "",
    "pack/inner/__init__.py": "from .hidden import name",
    "pack/inner/hidden.py": "def name():\n    from ..far import thing",
}


@pytest.mark.parametrize(
    ("statement", "modules"),
    [
        ("from pack.inner import name", {"eager", "hidden", "far"}),
        ("from pack.far import thing", {"eager", "far"}),
        ("from pack import far, __version__", {"eager", "far"}),
        ("from pack import Late", {"eager", "lazy"}),
        ("import pack", {"eager", "lazy"}),
    ],
)
def test_relative_imports_and_re_exports_are_followed(tmp_path, statement, modules):
    for name, text in (PACKAGE | {"script.py": statement}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    found = {path.stem for path in files_behind(tmp_path / "script.py", [tmp_path])}
    assert found == modules | {"script", "__init__"}


def test_rewording_a_module_keeps_the_features_and_changing_it_does_not(tmp_path):
    shutil.copytree(ROOT / "src/deepreap", tmp_path / "deepreap")
    script = """
from deepreap.encoders.frozen import FrozenEncoder, Preparation, Weights
print(FrozenEncoder(Weights("dinov2_small", "", ""), True, Preparation(), "").features.key)
"""
    framing = tmp_path / "deepreap/io/framing.py"
    original = framing.read_text()

    def key(text):
        framing.write_text(text)
        return finished([sys.executable, "-c", script], tmp_path).stdout

    reworded = original.replace('"""Crop', '"""Trim').replace("# Far faster", "\n    # Quicker")
    assert key(original) == key(reworded) != key(original.replace("SIDE = 256", "SIDE = 255"))
    assert reworded != original


@pytest.mark.parametrize("kept_bytes", [0, 5, 60, 140])
def test_a_damaged_entry_is_made_again(tmp_path, kept_bytes):
    store = ArrayStore(tmp_path, "features")
    store.put("abc", np.ones(9))
    assert store.get_or_make("abc", pytest.fail).sum() == 9
    store.path("abc").write_bytes(store.path("abc").read_bytes()[:kept_bytes])
    assert store.get_or_make("abc", lambda: np.ones(2)).sum() == store.get("abc").sum() == 2


def test_a_damaged_network_is_converted_again(inputs, tmp_path):
    weights = find_weights("dinov2_small", tmp_path, inputs.weights)
    tensors = exported(weights, 84, tmp_path).with_suffix(".bin")
    whole = tensors.read_bytes()
    tensors.write_bytes(whole[:1000] + bytes(len(whole) - 1000))
    assert exported(weights, 84, tmp_path).with_suffix(".bin").read_bytes() == whole
