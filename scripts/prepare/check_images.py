"""List every problem with the images and their sheet, before any long work."""

from adapter import Job, run

from deepreap.cache import fingerprint
from deepreap.cohort.checking import check_photographs
from deepreap.cohort.dataset import read_labels
from deepreap.cohort.vietai import is_vietai
from deepreap.io.files import read_json, read_table, write_json, write_table


def main(job: Job) -> None:
    reading = read_json(job.input.reading)
    kept, counts = check_photographs(
        read_table(job.input.photographs),
        read_table(job.input.files),
        reading.pop("problems"),
        job.params.skip,
    )
    labels = read_labels(job.input.labels).loc[kept.image]
    write_table(kept, job.output.photographs)
    write_table(labels.reset_index(), job.output.labels)
    about = {"is_vietai": is_vietai(labels), "images_checksum": fingerprint(sorted(kept.digest))}
    write_json(reading | counts | about, job.output.data)


run(main)
