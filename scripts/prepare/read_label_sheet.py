"""Read the sheet and any graded batches, and show how each column was read."""

from pathlib import Path

from adapter import Job, run

from deepreap.cache import file_digest
from deepreap.cohort.grading import add_graded
from deepreap.cohort.label_sheet import describe, find_sheet, read_label_sheet, unlabelled
from deepreap.io.files import read_json, write_json, write_table
from deepreap.progress import tell


def main(job: Job) -> None:
    source, settings = read_json(job.input.source), job.params.settings
    sheet = Path(settings["labels"]) if settings["labels"] else find_sheet(Path(source["folder"]))
    reading = (
        read_label_sheet(sheet, source["files"], settings)
        if sheet
        else unlabelled(source["files"], settings)
    )
    add_graded(reading, [Path(path) for path in job.input.graded])
    tell(describe(reading))

    names = reading.photographs.image
    write_table(reading.photographs.reset_index(), job.output.photographs)
    write_table(reading.labels.set_index(names).reset_index(), job.output.labels)
    write_table(reading.subgroups.set_index(names).reset_index(), job.output.subgroups)
    about = {"is_demo": source["is_demo"], "sheet_sha256": sheet and file_digest(sheet)}
    write_json(
        about | {"columns": reading.columns, "problems": reading.problems}, job.output.reading
    )


run(main)
