"""Export a batch for the grader: chosen images for training, or random ones for the test part."""

from pathlib import Path

from adapter import Job, run

from deepreap.cohort.cohort import load_cohort
from deepreap.io.files import read_table
from deepreap.labelling.planning import export_next_batch
from deepreap.progress import announce


def main(job: Job) -> None:
    cohort, parts = (
        load_cohort(job.input.cohort),
        read_table(job.input.parts).set_index("image").part,
    )
    ranked = list(read_table(job.input.ranking).image) if job.input.ranking else None
    note = export_next_batch(Path(job.params.folder), cohort, parts, ranked, job.settings)
    announce(note)
    job.write({"note": note})


run(main)
