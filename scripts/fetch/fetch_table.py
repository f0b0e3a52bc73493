"""Find the table: UCI's, the demo's or the user's."""

from pathlib import Path

from adapter import Job, run
from sklearn.datasets import load_breast_cancer

from deepreap.io import debrecen
from deepreap.io.files import write_json, write_table


def main(job: Job) -> None:
    if job.params.is_demo:
        path = Path(job.output.source).with_name("breast_cancer_wisconsin.csv")
        table = load_breast_cancer(as_frame=True)
        write_table(table.data.assign(diagnosis=table.target_names[table.target]), path)
    else:
        path = Path(job.params.table or debrecen.download(Path(job.params.cache)))
    write_json({"path": str(path), "is_demo": job.params.is_demo}, job.output.source)


run(main)
