"""One split's tables and figures. This is the first job that reads the test labels."""

import pandas as pd
from adapter import Job, run
from manuscript import write_for_print

from deepreap.cohort.cohort import load_cohort
from deepreap.io.files import read_json, read_labels, read_table
from deepreap.report.split_results import stage_results, step_results
from deepreap.report.style import Palette
from deepreap.seeds import integer_seed


def main(job: Job) -> None:
    given, settings, cohort = job.input, job.settings, load_cohort(job.input.cohort)
    stages = stage_results(
        pd.concat(map(read_table, [given.predictions, *given.controls])),
        read_table(given.sets),
        {name: read_labels(given[name]) for name in ("train", "test", "spread")},
        cohort,
        settings.report.least_cases,
        read_json(given.checked)["is_vietai"],
        integer_seed(settings.seed, job.wildcards.split),
    )
    names = ("sweep", "ranking", "components", "curves", "additions")
    palette = Palette(cohort.targets.labels, settings.report.readable)
    steps = step_results(
        {name: read_table(given[name]) for name in names}, settings.sweep.tolerance, palette
    )
    write_for_print(job, stages | steps, palette.readable)


run(main)
