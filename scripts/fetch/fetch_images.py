"""Find the folder of images: Kaggle's, the demo's, a zip's or the user's own."""

from pathlib import Path

from adapter import Job, run

from deepreap.cohort import synthetic
from deepreap.io.archives import image_files
from deepreap.io.files import write_json
from deepreap.io.kaggle_source import download_competition
from deepreap.io.listing import mark_as_output


def main(job: Job) -> None:
    cache, eyes = Path(job.params.cache), job.params.demo_eyes
    mark_as_output(cache)
    mark_as_output(Path(job.output.source).parents[2])
    if eyes:
        source = synthetic.synthetic_study(cache, eyes)
    else:
        source = Path(job.params.images or download_competition(cache))
    folder, files = image_files(source, cache)
    write_json(
        {"folder": str(folder.absolute()), "files": files, "is_demo": bool(eyes)}, job.output.source
    )


run(main)
