"""Download a backbone's weights, and record where they lie."""

from dataclasses import asdict

from adapter import Job, run

from deepreap.encoders.weights import find_weights
from deepreap.errors import UserError
from deepreap.progress import announce


def main(job: Job) -> None:
    settings, record = job.settings, {}
    try:
        weights = find_weights(job.params.backbone, settings.cache_dir, settings.weights_dir)
        # With its record, a change to a file beside the weights reaches the jobs that follow.
        record = weights._asdict() | {"details": asdict(weights.record())}
    except UserError as error:
        if not job.params.is_optional:
            raise
        announce(f"{error} It will be reported as not run.")
    job.write({"record": record})


run(main)
