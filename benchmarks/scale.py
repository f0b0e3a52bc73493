"""Time the steps after the backbone on a finished study's features, copied and jittered.

Run `python -m benchmarks.scale OUTDIR NEW_OUTDIR COPIES`, once with 1 copy and once with 10.
"""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from deepreap.io.files import read_table, write_table

RULES = """split_images sweep_fractions summarise_sweep draw_initial_set fit_from_scratch
represent_images spread_labels draw_additions fit_with_additions select_images gather_stages
score_split score_clinically rank_unlabelled find_suspect_labels""".split()
TARGETS = (
    "grouped/table1.csv",
    "clinical/test/measures.csv",
    "label_next.csv",
    "suspect_labels.csv",
)


def enlarge(source: Path, target: Path, copies: int) -> None:
    (target / "work").mkdir(parents=True)
    features = np.load(source / "work/features.npy")
    for name in ("groups", "work/eyes", "work/photographs", "work/labels", "work/subgroups"):
        table = read_table(source / f"{name}.csv")
        parts = [table.assign(image=f"{copy}_" + table.image) for copy in range(copies)]
        for copy, part in enumerate(parts):
            part[table.columns.intersection(["group", "eye", "position"])] += copy * len(features)
        write_table(pd.concat(parts), target / f"{name}.csv")
    rng, jitter = np.random.default_rng(0), features.std(0) / 2
    copied = [
        features + jitter * rng.standard_normal(features.shape, np.float32) for _ in range(copies)
    ]
    np.save(target / "work/features.npy", np.vstack(copied))
    shutil.copy(source / "work/data.json", target / "work")


def main(source: str, outdir: str, copies: str) -> None:
    enlarge(Path(source, "images"), Path(outdir, "images"), int(copies))
    command = [sys.executable, "-m", "snakemake", *(f"{outdir}/images/{name}" for name in TARGETS)]
    subprocess.run(
        [*command, "--config", f"outdir={outdir}", "--allowed-rules", *RULES], check=True
    )
    timings = pd.concat(
        pd.read_csv(path, sep="\t") for path in Path(outdir, "timings").rglob("*.tsv")
    )
    print(
        f"{timings.s.sum():.0f} job seconds, {timings.cpu_time.sum():.0f} CPU seconds, "
        f"and a peak of {timings.max_rss.max():.0f} MB."
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
