"""Train the stages of the study, and predict the test images. No test label is read."""

from collections.abc import Callable, Mapping

import pandas as pd

from deepreap.cohort.dataset import Dataset, require_both_outcomes, require_enough
from deepreap.errors import UserError
from deepreap.models.interface import Learner, Predictor, predict
from deepreap.progress import progress
from deepreap.seeds import integer_seed

PREDICTION_COLUMNS = ["stage", "run", "image", "label", "probability", "predicted"]


def require_a_study(training_groups: pd.Series, test_images: int) -> None:
    require_enough(training_groups)
    if test_images == 0:
        raise UserError(
            "The test part is empty. Check `split_column`, or run the target `test_batch`."
        )


def fit_stage(
    learner: Learner,
    stage: str,
    sets: Mapping[int, pd.DataFrame],
    pick: Callable[[pd.DataFrame], Dataset],
    test: Dataset,
    seed: int,
    start: Predictor | None = None,
    unlabelled: Dataset | None = None,
) -> tuple[pd.DataFrame, Predictor]:
    """Train on each run's labels in `sets`. Return all predictions, and the last run's predictor.

    `pick` finds the images of some labels, so that only one run's are in memory at a time.
    """
    predictions = []
    for run, labels in progress(sets.items(), f"Training {stage}"):
        require_both_outcomes(labels, test.targets)
        # A run and its control draw alike, so that they differ in their images alone.
        own_seed = integer_seed(seed, "additions" if start else stage, run)
        predictor = learner.fit(pick(labels), own_seed, start, unlabelled)
        predictions.append(predict(predictor, test).assign(stage=stage, run=run))
    return pd.concat(predictions)[PREDICTION_COLUMNS], predictor
