"""Many closed-form fits to one kernel, and their predictions. No test label is read."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from deepreap.cohort.dataset import Dataset, require_both_outcomes
from deepreap.models.head import KernelRidgeHead
from deepreap.models.kernel_model import KernelModel, scores_together
from deepreap.models.shared_kernel import SharedKernel
from deepreap.pairwise import EXACT_ROWS
from deepreap.reap.stages import PREDICTION_COLUMNS


def refit_together(
    head: KernelRidgeHead,
    stage: str,
    sets: Mapping[int, pd.DataFrame],
    pick: Callable[[pd.DataFrame], Dataset],
    test: Dataset,
    start: KernelModel,
) -> pd.DataFrame:
    """The predictions of `fit_stage` for closed-form fits that go on from `start`.

    The runs differ in a few images, so one kernel over all their images serves them all.
    """
    names = pd.concat(sets.values()).index.unique()
    pool = pick(pd.DataFrame(np.nan, names, test.targets.labels))
    is_exact = max(map(len, sets.values())) <= EXACT_ROWS
    scaling, exact_rows = (start.centre, start.scale), len(pool) if is_exact else EXACT_ROWS
    kernel = head.kernel(pool.inputs, pool.groups, None, scaling, exact_rows)
    for labels in sets.values():
        require_both_outcomes(labels, test.targets)
    own_labels = {(stage, run): labels.reindex(names).to_numpy() for run, labels in sets.items()}
    return predict_from_each(kernel, own_labels, test)


def predict_from_each(
    kernel: SharedKernel, labels: Mapping[tuple[str, int], np.ndarray], test: Dataset
) -> pd.DataFrame:
    """For each stage and run, the predictions of a model that has only its own labels."""
    if not labels:
        return pd.DataFrame(columns=PREDICTION_COLUMNS)
    models = [kernel.fit(each, test.targets) for each in labels.values()]
    found = zip(labels, models, scores_together(models, test.inputs), strict=True)
    return pd.concat(
        model.decisions.table(test.names, scores).assign(stage=stage, run=run)
        for (stage, run), model, scores in found
    )[PREDICTION_COLUMNS]
