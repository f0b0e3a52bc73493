"""Download a backbone's weights, and record where they lie."""

from adapter import Job, run

from deepreap.encoders.weights import find_weights
from deepreap.errors import UserError
from deepreap.io.files import write_json
from deepreap.progress import tell


def main(job: Job) -> None:
    try:
        record = find_weights(job.wildcards.backbone, job.params.cache, job.params.folder)._asdict()
    except UserError as error:
        if not job.params.is_optional:
            raise
        tell(f"{error} It will be reported as not run.")
        record = {}
    write_json(record, job.output.record)


run(main)
