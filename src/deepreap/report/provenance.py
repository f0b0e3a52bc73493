"""What made the results, with nothing that points at a person or at this computer."""

import platform
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from deepreap import __version__
from deepreap.backbones import own_folder
from deepreap.io.memory import logged_peak_mb
from deepreap.settings import PLACES

_PRIVATE = (*PLACES, "patient_pattern")
_PACKAGES = (
    "snakemake",
    "numpy",
    "scipy",
    "pandas",
    "scikit-learn",
    "numba",
    "pillow",
    "opencv-python-headless",
    "keras",
    "openvino",
    "tensorflow",
    "matplotlib",
)


def shareable_config(config: Mapping[str, Any]) -> str:
    shown = dict(config) | {key: "(withheld)" for key in _PRIVATE if config[key] is not None}
    if own_folder(config["frozen"]["backbone"]):
        shown["frozen"] = config["frozen"] | {"backbone": "(withheld)"}
    shown["labelling"] = {
        key: value for key, value in config["labelling"].items() if key != "folder"
    }
    return yaml.safe_dump(shown, sort_keys=False, allow_unicode=True, default_flow_style=None)


def versions() -> pd.DataFrame:
    installed = {each.name.lower(): each.version for each in metadata.distributions()}
    rows = [("deepreap", __version__), ("Python", platform.python_version())]
    rows += [(name, installed[name]) for name in _PACKAGES if name in installed]
    return pd.DataFrame(rows, columns=["software", "version"])


def run_times(folder: Path) -> pd.DataFrame:
    """From Snakemake's benchmark files, which hold each job's latest run, and from the jobs' logs."""
    rows = []
    for path in sorted(folder.rglob("*.tsv")):
        job, seconds = path.relative_to(folder), pd.read_csv(path, sep="\t").s[0]
        peak = logged_peak_mb(folder.parent / "logs" / job.with_suffix(".log"))
        rows.append((job.parts[0].removesuffix(".tsv"), seconds, peak))
    jobs = pd.DataFrame(rows, columns=["step", "seconds", "memory"]).groupby("step")
    table = jobs.agg(
        jobs=("seconds", "size"), seconds=("seconds", "sum"), peak_memory_mb=("memory", "max")
    )
    return (
        table.sort_values("seconds", ascending=False)
        .astype(float)
        .round()
        .astype("Int64")
        .reset_index()
    )
