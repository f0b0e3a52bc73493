"""Figures 4 and 5, on test photographs that are drawn at random, not picked for their looks."""

from pathlib import Path
from textwrap import fill

from adapter import Job, run

from deepreap.cohort.dataset import read_labels
from deepreap.io.files import read_json, read_table
from deepreap.models.heat_maps import is_pathology
from deepreap.models.saved import SavedModel
from deepreap.report.heat_map_figures import heat_map_figure
from deepreap.seeds import generator


def main(job: Job) -> None:
    saved = SavedModel(Path(job.input.model), job.params.cache, job.params.weights_dir, job.threads)
    folder, files = (
        Path(read_json(job.input.source)["folder"]),
        read_table(job.input.photographs).set_index("image").file,
    )
    test = read_labels(job.input.test).sample(
        frac=1, random_state=generator(job.params.seed, "heat maps")
    )
    positive = test[list(filter(is_pathology, test))].eq(1)
    counts = positive.sum(axis=1)
    for png, wanted in ((job.output.figure4, counts > 1), (job.output.figure5, counts == 1)):
        cases = [
            (folder / files[name], f"{name}\n" + fill("Labelled: " + ", ".join(row.index[row]), 36))
            for name, row in positive[wanted].head(job.params.shown).iterrows()
        ]
        heat_map_figure(saved, cases, png)


run(main)
