"""What the scripts that train or predict share."""

from adapter import Job

from deepreap.cohort.dataset import Collection
from deepreap.models.choice import make_learner
from deepreap.models.interface import Learner


def collection(job: Job) -> Collection:
    return Collection(job.input.photographs, job.input.groups, job.input.inputs)


def learner(job: Job, **changes: object) -> Learner:
    """The configured learner, with `changes` to its model's settings."""
    settings = job.params.learner | {"model": job.params.learner["model"] | changes}
    return make_learner(
        settings, job.input.get("weights"), job.threads, job.resources.get("cards", 0)
    )
