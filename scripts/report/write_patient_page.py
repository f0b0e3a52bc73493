"""The second page, for photographs, heat maps and lists of images."""

from pathlib import Path

from adapter import Job, run

from deepreap.report.page import render


def main(job: Job) -> None:
    Path(job.output.page).write_text(
        render("patients.html", Path(job.output.page).parents[2]), encoding="utf-8"
    )


run(main)
