"""report.html: aggregates only, so that it is safe to send."""

from pathlib import Path

from adapter import Job, run

from deepreap.progress import tell
from deepreap.report.page import write_report


def main(job: Job) -> None:
    write_report(
        Path(job.params.config["outdir"]), job.params.config, job.params.plan, Path(job.output.page)
    )
    tell(f"The report is {Path(job.output.page).absolute()}")


run(main)
