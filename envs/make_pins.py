"""Pin pyproject.toml's dependencies, and write a conda environment for each kind of rule.

An environment holds the dependencies that its rules' scripts import, at the versions of
envs/pins.txt. Run it as `make pins`, or `make pins UPGRADE=--upgrade` for the newest versions.
"""

import ast
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from deepreap.models.learners import FINETUNE_MODULES
from deepreap.source_code import SOURCE, files_behind, import_statements

ENVS = Path(__file__).parent
PYTHON = "python=3.14.8"
PIP = "pip=26.2.1"
_DISTRIBUTIONS = {
    "cv2": "opencv-python-headless",
    "docx": "python-docx",
    "PIL": "pillow",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}
_OWN = {"adapter", "embedding", "learning", "manuscript", "deepreap"}
_ROOTS = (SOURCE, ENVS.parent / "scripts")
# Modules that the rules of an environment can reach but never load.
_NETWORKS = ("encoders/transformer", "encoders/convolutional")
_UNUSED = {"analysis": (*FINETUNE_MODULES, *_NETWORKS), "backbone": FINETUNE_MODULES}
_NEVER_IMPORTED = {
    "analysis": {"huggingface_hub", "keras", "openvino", "pooch", "tensorflow"},
    "backbone": {"keras_hub", "tensorflow"},
}
# The rules that train, and those that score, take their environment from the learner.
_CHOICES = {
    "TRAINING_ENV": ("analysis", "training"),
    "SCORING_ENV": ("backbone", "training"),
    "BACKBONE_ENV": ("backbone", "training"),
    "KEEPING_ENV": ("backbone", "training"),
}


def imported_by(script: str, unused: tuple[str, ...]) -> set[str]:
    modules = set()
    for path, with_deferred in files_behind(_ROOTS[1] / f"{script}.py", _ROOTS, unused).items():
        for node in import_statements(path, with_deferred):
            if isinstance(node, ast.Import):
                modules |= {alias.name.split(".")[0] for alias in node.names}
            elif not node.level:
                modules.add(str(node.module).split(".")[0])
    return modules - _OWN - sys.stdlib_module_names


def needed_modules() -> dict[str, set[str]]:
    rules = "".join(path.read_text() for path in sorted((ENVS.parent / "rules").glob("*.smk")))
    needed: dict[str, set[str]] = defaultdict(set)
    for env, script in re.findall(r'conda:\s+(\S+).*?"../scripts/([\w/]+).py"', rules, re.DOTALL):
        for name in _CHOICES.get(env, [Path(env.strip('"')).stem]):
            imported = imported_by(script, _UNUSED.get(name, ()))
            needed[name] |= imported - _NEVER_IMPORTED.get(name, set())
    return needed


def needed_packages() -> dict[str, set[str]]:
    needed = {
        name: {_DISTRIBUTIONS.get(module, module.replace("_", "-")) for module in modules}
        for name, modules in needed_modules().items()
    }
    for packages in needed.values():
        # pydicom finds these decoders by itself.
        packages |= {"pylibjpeg[libjpeg,openjpeg]"} if "pydicom" in packages else set()
        # Keras does the same with this backend, which exports the frozen backbones.
        packages |= {"keras-openvino"} if "openvino" in packages else set()
    return needed | {"cuda": needed["training"] | {"tensorflow[and-cuda]"}}


def _compile(*arguments: str, given: str | None = None) -> str:
    command = [
        sys.executable,
        "-m",
        "uv",
        "pip",
        "compile",
        "--quiet",
        "--no-header",
        "--no-annotate",
    ]
    command += ["--python-version", PYTHON.removeprefix("python="), *arguments]
    return subprocess.run(
        command, input=given, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def main() -> None:
    pins = str(ENVS / "pins.txt")
    _compile(
        str(ENVS.parent / "pyproject.toml"),
        "--extra=dev",
        "--extra=bench",
        "--universal",
        "-o",
        pins,
        *sys.argv[1:],
    )
    for name, packages in needed_packages().items():
        platforms = (
            ["--python-platform", "x86_64-manylinux_2_28"] if name == "cuda" else ["--universal"]
        )
        pinned = _compile(
            "-", "--constraint", pins, *platforms, given="\n".join(packages)
        ).splitlines()
        lines = ["# Written by `make pins`.", "channels:", "  - conda-forge", "dependencies:"]
        lines += [f"  - {PYTHON}", f"  - {PIP}", "  - pip:", *(f"      - {pin}" for pin in pinned)]
        (ENVS / f"{name}.yaml").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
