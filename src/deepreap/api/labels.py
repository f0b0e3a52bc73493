"""Choose, check and spread labels: on a cohort, or on plain arrays of anyone's features.

With arrays, `data` is (rows, features) and `labels` is (rows, findings) of 1, 0 and NaN. A row of
NaN is unlabelled. Rows are named by their numbers, or by the index of `labels` if it has one.
`groups` marks the rows of one patient, and `eyes` those of one eye. `settings` are the workflow's.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from deepreap.cohort.cohort import Cohort
from deepreap.cohort.dataset import Dataset
from deepreap.cohort.from_arrays import label_table
from deepreap.cohort.groups import eyes_and_groups
from deepreap.cohort.targets import Targets
from deepreap.errors import UserError
from deepreap.labelling.selection import label_next
from deepreap.labelling.suspects import suspect_labels
from deepreap.models.classifier import Classifier
from deepreap.models.frozen import closed_form_head
from deepreap.models.shared_kernel import standardisation
from deepreap.pairwise import Graph
from deepreap.reap.spreading import best_gamma, normalised, spread_from
from deepreap.settings import Settings


def _dataset(data: Any, labels: Any, groups: Any, eyes: Any, settings: Settings) -> Dataset:
    if isinstance(data, Cohort):
        return Classifier(settings, learner="frozen").encode(data)
    features = np.asarray(data, np.float32)
    if features.ndim != 2 or not np.isfinite(features).all():
        raise UserError("Features must be finite numbers, with a row for each image.")
    rows = len(features)
    table = label_table(np.zeros((rows, 0)) if labels is None else labels, rows)
    eyes, groups = eyes_and_groups(rows, eyes, groups)
    targets = Targets.findings(table)
    return Dataset(table.index.to_numpy(), features, table.to_numpy(), groups, eyes, targets)


def choose_images(
    data: Any,
    labels: Any = None,
    *,
    count: int = 100,
    groups: Any = None,
    eyes: Any = None,
    **settings: Any,
) -> pd.DataFrame:
    """Which unlabelled images to label next: `rank`, `image` and `reason`, one for each eye."""
    chosen = Settings().changed(settings)
    return label_next(closed_form_head(chosen), _dataset(data, labels, groups, eyes, chosen), count)


def find_suspect_labels(
    data: Any, labels: Any = None, *, groups: Any = None, eyes: Any = None, **settings: Any
) -> pd.DataFrame:
    """Every label, the likeliest to be wrong first: `image`, `label`, `given` and `score`."""
    chosen = Settings().changed(settings)
    images = _dataset(data, labels, groups, eyes, chosen)
    ranked = suspect_labels(closed_form_head(chosen), images[images.is_labelled])
    return ranked.reset_index(drop=True)


def spread_labels(
    data: Any, labels: Any = None, *, groups: Any = None, **settings: Any
) -> pd.DataFrame:
    """The labels, with each unlabelled image's filled in from the images that look like it."""
    chosen = Settings().changed(settings)
    images = _dataset(data, labels, groups, None, chosen)
    if not (known := images.is_labelled).any():
        raise UserError("No image has a label to spread.")
    # Standardised, as the frozen learner's representation is.
    centre, scale = standardisation(images.inputs[known])
    images = replace(images, inputs=normalised((images.inputs - centre) * scale))
    labelled = images[known]
    gamma = best_gamma(
        Graph(labelled.inputs), labelled.labels, labelled.groups, chosen.spreading, chosen.seed
    )
    spread = spread_from(images, known, gamma, chosen.spreading.alpha)
    return images.with_labels(np.where(known[:, None], images.labels, spread)).label_table()
