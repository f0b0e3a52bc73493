"""Score the learner on parts of the labelled images that it is never trained on."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from deepreap.cohort.dataset import Images, require_enough
from deepreap.errors import UserError
from deepreap.models.interface import Learner, predict
from deepreap.seeds import integer_seed


def hold_out_each(
    learner: Learner, images: Images, parts: pd.Series, seed: int
) -> Iterator[pd.DataFrame]:
    """A patient with any image in the held-out part is not trained on. A missing part only trains."""
    if parts.nunique() < 2:
        raise UserError(
            f"Holding out each site needs two, and `site_column` gives {parts.nunique()}."
        )
    for number, part in enumerate(sorted(parts.dropna().unique())):
        held = images[(parts == part).to_numpy()]
        training = require_enough(
            images[~np.isin(images.groups, held.groups)], f"Without {part!r}, the study"
        )
        model = learner.fit(training, integer_seed(seed, "held out", number))
        yield predict(model, held, images.categories).assign(site=part)
