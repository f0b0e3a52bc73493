"""Time the steps after the backbone on a finished study's features, copied and jittered.

Run `python -m benchmarks.scale STUDY.yaml OUTDIR NEW_OUTDIR COPIES`, with 1 copy and with 10. The
saved model reads its inputs from the cache, so its copies are not jittered.
"""

import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from deepreap.cohort.cohort import Cohort, load_cohort, write_cohort
from deepreap.io.memory import logged_peak_mb

RULES = """split_images sweep_fractions summarise_sweep draw_initial_set fit_from_scratch fit_kept
represent_images spread_labels draw_additions fit_with_additions select_images gather_stages
save_model score_split score_clinically rank_unlabelled find_suspect_labels""".split()
TARGETS = (
    "grouped/table1.csv",
    "clinical/test/measures.csv",
    "label_next.csv",
    "suspect_labels.csv",
)


def _copied(cohort: Cohort, copies: int, rows: int) -> Cohort:
    """Each copy has names, eyes, groups and rows of features of its own."""
    tables = {}
    for name in ("photographs", "gradings", "subgroups"):
        table = getattr(cohort, name)
        parts = [table.rename(f"{copy}_{{}}".format, level="image") for copy in range(copies)]
        for copy, part in enumerate(parts if name == "photographs" else []):
            part[["group", "eye", "position"]] += copy * rows
        tables[name] = pd.concat(parts)
    return replace(cohort, **tables)


def enlarge(source: Path, target: Path, copies: int) -> None:
    for folder in ("work/checked", "work/weights", "work/fine_pass"):
        shutil.copytree(source / folder, target / folder)
    features = np.load(source / "work/features.npy")
    cohort = _copied(load_cohort(source / "work/cohort.json"), copies, len(features))
    write_cohort(cohort, target / "work/cohort.json")
    write_cohort(cohort.without_gradings(), target / "work/catalogue.json")
    rng, jitter = np.random.default_rng(0), features.std(0) / 2
    copied = [
        features + jitter * rng.standard_normal(features.shape, np.float32) for _ in range(copies)
    ]
    np.save(target / "work/features.npy", np.vstack(copied))


def main(study: str, source: str, outdir: str, copies: str) -> None:
    enlarge(Path(source, "images"), Path(outdir, "images"), int(copies))
    command = [sys.executable, "-m", "snakemake", *(f"{outdir}/images/{name}" for name in TARGETS)]
    subprocess.run(
        [
            *command,
            "--configfile",
            study,
            "--config",
            f"outdir={outdir}",
            "--allowed-rules",
            *RULES,
        ],
        check=True,
    )
    timings = pd.concat(
        pd.read_csv(path, sep="\t") for path in Path(outdir, "timings").rglob("*.tsv")
    )
    print(
        f"{timings.s.sum():.0f} job seconds, {timings.cpu_time.sum():.0f} CPU seconds, "
        f"and a peak of {max(map(logged_peak_mb, Path(outdir, 'logs').rglob('*.log'))):.0f} MB."
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
