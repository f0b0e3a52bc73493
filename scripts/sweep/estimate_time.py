"""Say how long the finetune learner's plan will take."""

from pathlib import Path

from adapter import Job, run

from deepreap.cohort.dataset import read_labels
from deepreap.io.sheets import find_column
from deepreap.progress import tell

# InceptionV3 at 224 px, trained on one image once, on one AVX2 core.
CORE_SECONDS = 0.35


def main(job: Job) -> None:
    settings, plan = job.params.settings, job.params
    labels = read_labels(job.input.labels)
    # Step 3 would find a wrong name only after days of training.
    for name in plan.categories or []:
        find_column(labels, name, "additions.categories")
    labelled = len(labels.dropna(how="all"))
    # Each training, as the share of the training part that it takes.
    shares = (
        [min(fraction, 0.8) for fraction in plan.swept]
        + [plan.fraction] * 3 * settings["runs"]
        + [1]
    )
    shares = shares * plan.splits + [0.8] * plan.compared
    passes = (
        sum(shares) * labelled * (1 - settings["test_fraction"]) * settings["finetune"]["epochs"]
    )
    hours = (
        passes * CORE_SECONDS * (settings["preparation"]["size"] / 224) ** 2 / job.threads / 3600
    )
    message = (
        f"The whole plan is {len(shares)} trainings of {settings['finetune']['epochs']} epochs."
    )
    if not settings["gpu"]:
        message += (
            f" On these {job.threads} CPU cores, expect about {hours:.1f} hours ({hours / 24:.1f} days). "
            "You can stop at any time and go on later; with a GPU, set `gpu=true`."
        )
    tell(message)
    Path(job.output.estimate).write_text(message + "\n")


run(main)
