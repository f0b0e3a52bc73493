"""Run the benchmarks and write results/benchmarks.csv. Each runs in a fresh process."""

import argparse
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pandas as pd

from benchmarks.timing import Inputs, Row, run_one
from deepreap.cores import available_cores
from deepreap.io.files import write_table

NAMES = (
    "embedding",
    "grouping",
    "spreading",
    "mlp_fit",
    "genetic_search",
    "model_vs_finetune",
    "study",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=NAMES, default=NAMES)
    parser.add_argument("--images", type=Path, help="Photographs to use instead of drawn ones.")
    parser.add_argument("--table", type=Path, help="A table to use instead of a generated one.")
    parser.add_argument("--study", type=Path, help="A study.yaml for `model_vs_finetune`.")
    parser.add_argument("--keep", type=Path, help="A new folder, in which `study` leaves its runs.")
    parser.add_argument("--cache-dir", type=Path, default=Path("~/.cache/deepreap").expanduser())
    arguments = parser.parse_args()
    inputs = Inputs(
        arguments.images,
        arguments.table,
        arguments.cache_dir,
        available_cores(),
        arguments.study,
        arguments.keep,
    )
    rows: list[Row] = []
    for name in arguments.only:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            rows += process.submit(run_one, name, inputs).result()
    table = pd.DataFrame(rows)
    table["ratio"] = table.peer_seconds / table.ours_seconds
    Path("results").mkdir(exist_ok=True)
    write_table(table.drop(columns="note"), "results/benchmarks.csv")
    write_table(table[["name", "note"]], "results/benchmark_notes.csv")
    for row in table.itertuples():
        print(
            f"{row.name}: {row.ours_seconds:.2f} s against {row.peer_seconds:.2f} s, "
            f"{row.ratio:.2f}× {row.peer}"
        )
        print(f"    {row.note}")


if __name__ == "__main__":
    main()
