"""Step 3: draw each run's targeted images, and their random control."""

import pandas as pd
from adapter import Job, run

from deepreap.cohort.dataset import read_labels
from deepreap.io.files import read_table, write_table
from deepreap.io.sheets import find_column
from deepreap.progress import tell
from deepreap.reap.additions import draw_additions, scaled
from deepreap.reap.training_sets import first_set, write_sets
from deepreap.seeds import generator


def main(job: Job) -> None:
    settings, training, initial = (
        job.params.settings,
        read_labels(job.input.train),
        first_set(job.input.initial),
    )
    spread = read_labels(job.input.spread).loc[read_labels(job.input.unlabelled).index]
    named = [
        find_column(training, name, "additions.categories") for name in settings["categories"] or []
    ]
    categories = named or read_table(job.input.ranking).dropna(subset="rank_sum").label
    quotas = {
        label: scaled(quota, len(training))
        for label, quota in zip(categories, settings["quotas"], strict=False)
    }
    unused, spread_quota = training.drop(initial.index), scaled(settings["spread"], len(training))
    runs = [
        draw_additions(
            unused, spread, quotas, spread_quota, generator(job.params.seed, "additions", run)
        )
        for run in range(job.params.runs)
    ]
    write_sets(
        [pd.concat([initial, unused.loc[r.targeted], spread.loc[r.spread]]) for r in runs],
        job.output.refined,
    )
    write_sets(
        [pd.concat([initial, unused.loc[r.random], spread.loc[r.spread]]) for r in runs],
        job.output.control,
    )

    counts = pd.DataFrame(
        [row for r in runs for row in r.counts],
        columns=["label", "wanted", "added", "single_pathology"],
    )
    counts = counts.groupby("label", sort=False).min().reset_index()
    counts.loc[len(counts)] = ["(spread labels)", spread_quota, len(runs[0].spread), None]
    write_table(counts.assign(shortfall=counts.wanted - counts.added), job.output.counts)
    for row in counts[counts.added < counts.wanted].itertuples():
        tell(f"Step 3 wanted {row.wanted} images for {row.label}, and found {row.added}.")


run(main)
