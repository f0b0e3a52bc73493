"""Clinical measures and calibration: of the saved model on the test part, or of held-out parts."""

import pandas as pd
from adapter import Job, run

from deepreap.cohort.dataset import read_groups, read_labels
from deepreap.evaluation.clinical import clinical_table, with_truth
from deepreap.io.files import read_table
from deepreap.report import clinical_figures
from deepreap.report.cohort import scores_by_level, shareable_levels
from deepreap.report.style import save_table


def main(job: Job) -> None:
    settings, seed = job.params.settings, job.params.seed
    groups = read_groups(job.input.groups)
    scored = with_truth(read_table(job.input.predictions), read_labels(job.input.labels), groups)
    save_table(
        clinical_table(scored, settings["least_cases"], settings["interval_width"], seed),
        job.output.measures,
    )
    clinical_figures.discrimination_curves(scored, job.output.curves)
    clinical_figures.calibration_plots(scored, job.output.calibration)

    facts = read_table(job.input.subgroups, all_text=True).set_index("image").loc[groups.index]
    sites = read_table(job.input.photographs).set_index("image").site
    levels = {"all": pd.Series("all", groups.index)}
    for name, values in [("site", sites), *facts.items()]:
        if values.notna().any():
            levels[name] = shareable_levels(values, groups)
    tables = {name: scores_by_level(scored, values, seed) for name, values in levels.items()}
    save_table(pd.concat(tables, names=["subgroup"]).reset_index("subgroup"), job.output.subgroups)


run(main)
