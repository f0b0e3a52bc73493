"""Find the folder of images: Kaggle's, the demo's, a zip's or the user's own."""

from pathlib import Path

from adapter import Job, run

from deepreap.cohort.sources import find_images
from deepreap.io.listing import mark_as_output


def main(job: Job) -> None:
    mark_as_output(Path(job.output.mark).parent)
    folder, files = find_images(job.settings)
    job.write({"source": {"folder": str(folder), "files": files}})


run(main)
