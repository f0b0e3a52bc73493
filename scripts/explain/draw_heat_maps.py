"""Figures 4 and 5."""

from adapter import Job, run
from manuscript import write_for_print

from deepreap.cohort.cohort import load_cohort
from deepreap.io.files import read_labels
from deepreap.models.classifier import Classifier
from deepreap.report.heat_map_figures import heat_map_figures


def main(job: Job) -> None:
    settings, sources = job.settings, load_cohort(job.input.cohort).photographs.source
    model = Classifier.load(
        job.input.model,
        threads=job.threads,
        cache_dir=settings.cache_dir,
        weights_dir=settings.weights_dir,
    )
    labels = read_labels(job.input.test)
    write_for_print(
        job,
        heat_map_figures(
            model, labels, sources, settings.heat_maps, settings.seed, settings.report.readable
        ),
    )


run(main)
