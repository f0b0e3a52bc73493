"""Find the folder of images: Kaggle's, the demo's, a zip's or the user's own."""

from pathlib import Path

from adapter import Job, run

from deepreap.cache import atomic, fingerprint
from deepreap.data import synthetic
from deepreap.data.archives import unpack
from deepreap.data.kaggle_source import download_competition
from deepreap.data.listing import list_files, mark_as_output
from deepreap.errors import UserError
from deepreap.files import write_json


def main(job: Job) -> None:
    cache, eyes = Path(job.params.cache), job.params.demo_eyes
    mark_as_output(cache)
    mark_as_output(job.params.outdir)
    if eyes:
        folder = cache / "demo" / fingerprint(synthetic, eyes)
        if not folder.is_dir():
            with atomic(folder) as scratch:
                synthetic.write_synthetic_study(scratch, eyes)
    else:
        source = Path(job.params.images or download_competition(cache))
        folder = source if source.is_dir() else unpack(source, cache)
    files = list_files(folder)
    if not files:
        raise UserError(f"{job.params.images} holds no JPEG, PNG, TIFF or BMP file.")
    write_json(
        {"folder": str(folder.absolute()), "files": files, "is_demo": bool(eyes)}, job.output.source
    )


run(main)
