"""Download a backbone's weights, and record where they lie."""

from adapter import Job, run

from deepreap.encoders.weights import find_weights
from deepreap.errors import UserError
from deepreap.progress import announce


def main(job: Job) -> None:
    settings, record = job.settings, {}
    try:
        record = find_weights(
            job.wildcards.backbone, settings.cache_dir, settings.weights_dir
        )._asdict()
    except UserError as error:
        if not job.params.is_optional:
            raise
        announce(f"{error} It will be reported as not run.")
    job.write({"record": record})


run(main)
