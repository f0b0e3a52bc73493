"""report.html and report.docx: aggregates only, so that they are safe to send."""

from pathlib import Path

from adapter import Job, run
from manuscript import write_for_print

from deepreap.io.files import read_json
from deepreap.progress import announce
from deepreap.report.page import image_section, report_page, table_section
from deepreap.report.results import Results
from deepreap.report.word import save_as_word


def main(job: Job) -> None:
    results, plan, images, table = Results(dict(job.input.items())), job.params, None, None
    if "images" in plan.studies:
        compared = list(map(read_json, job.input.compared))
        images = image_section(results, job.settings, plan.splits, plan.validations, compared)
        write_for_print(
            job, {key: images[key] for key in ("claims", "comparison") if job.output.get(key)}
        )
    if "table" in plan.studies:
        table = table_section(results)
    page = report_page(results, job.settings, images, table, Path(plan.timings))
    job.write({"page": page})
    save_as_word(page, job.output.word)
    announce(f"The report is {Path(job.output.page).absolute()}")


run(main)
