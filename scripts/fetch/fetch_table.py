"""Find the table: UCI's, the demo's or the user's."""

from pathlib import Path

from adapter import Job, run
from sklearn.datasets import load_breast_cancer

from deepreap.io.debrecen import download
from deepreap.io.files import write_table
from deepreap.settings import DEMO


def main(job: Job) -> None:
    if job.settings.table == DEMO:
        table, path = load_breast_cancer(as_frame=True), job.output.demo
        write_table(table.data.assign(diagnosis=table.target_names[table.target]), path)
    else:
        path = job.settings.table or download(Path(job.settings.cache_dir))
    job.write({"source": {"path": str(path)}})


run(main)
