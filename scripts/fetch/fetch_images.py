"""Find the folder of images: Kaggle's, the demo's, a zip's or the user's own."""

from pathlib import Path

from adapter import Job, run

from deepreap.cohort.sources import find_images
from deepreap.io.listing import mark_as_output


def main(job: Job) -> None:
    mark_as_output(Path(job.output.mark).parent)
    listing = find_images(job.settings)
    job.write({"source": listing._asdict() | {"folder": str(listing.folder)}})


run(main)
