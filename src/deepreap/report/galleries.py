"""What the patients' page shows of single photographs. None of it goes into report.html."""

from collections.abc import Callable
from io import BytesIO
from typing import Any, NamedTuple

import pandas as pd
from PIL import Image

from deepreap.cohort.cohort import Cohort
from deepreap.cohort.inspection import photographs_in
from deepreap.cohort.targets import Finding, Grade, Target, Targets
from deepreap.evaluation.clinical import with_truth
from deepreap.report.results import data_address

_SHOWN, _THUMBNAIL_SIZE = 12, 640


class Card(NamedTuple):
    image: str
    address: str
    lines: list[str]


def heat_map_candidates(labels: pd.DataFrame, targets: Targets) -> dict[str, pd.DataFrame]:
    """For each figure of heat maps, the images that it may show, and which pathologies they have."""
    pathologies = labels.loc[:, targets.pathologies()].eq(1)
    counts = pathologies.sum(axis=1)
    return {"figure4": pathologies[counts > 1], "figure5": pathologies[counts == 1]}


def _errors_of(target: Target, scored: pd.DataFrame) -> pd.DataFrame:
    """The wrong calls. `miss` is how far the probabilities lie from the truth, from 0 to 1."""
    own = scored[scored.label.isin(target.labels)]
    true = own if isinstance(target, Finding) else own[own.truth == 1]
    errors = true[true.truth != true.predicted].set_index("image")
    errors["miss"] = (errors.truth - errors.probability).abs()
    if isinstance(target, Finding):
        return errors.assign(called=None).reset_index()
    errors["called"] = own[own.predicted == 1].set_index("image").label.reindex(errors.index)
    if isinstance(target, Grade):
        places = {label: n for n, label in enumerate(target.labels)}
        expected = (own.probability * own.label.map(places)).groupby(own.image).sum()
        distance = expected[errors.index] - errors.label.map(places).astype(float)
        errors["miss"] = distance.abs() / (len(places) - 1)
    return errors.reset_index()


def worst_errors(predictions: pd.DataFrame, cohort: Cohort) -> pd.DataFrame:
    """Wrong calls, one for each image. Labels take turns, each with its most confident first."""
    scored = with_truth(predictions, cohort.labels, cohort.photographs.group, cohort.targets)
    errors = pd.concat(_errors_of(target, scored) for target in cohort.targets)
    errors = errors.sort_values("miss", ascending=False, kind="stable").drop_duplicates("image")
    return errors.iloc[errors.groupby("label").cumcount().to_numpy().argsort(kind="stable")]


def _cards(rows: pd.DataFrame, cohort: Cohort, words: Callable[[Any], list[str]]) -> list[Card]:
    rows, cards = rows.drop_duplicates("image").head(_SHOWN), []
    photographs = photographs_in(cohort.photographs.loc[rows.image])
    for row, photograph in zip(rows.itertuples(), photographs, strict=True):
        picture = Image.fromarray(photograph.pixels())
        picture.thumbnail((_THUMBNAIL_SIZE, _THUMBNAIL_SIZE))
        picture.save(jpeg := BytesIO(), "JPEG", quality=85)
        cards.append(Card(row.image, data_address(jpeg.getvalue(), "jpeg"), words(row)))
    return cards


def galleries(
    cohort: Cohort,
    predictions: pd.DataFrame,
    suspects: pd.DataFrame,
    readable: Callable[[str], str],
) -> dict[str, Any]:
    """`predictions` are the saved model's on the test part, and `suspects` rank the training labels."""

    def labelled(image: str) -> str:
        labels = cohort.labels.loc[image]
        return f"Labelled: {', '.join(map(readable, labels.index[labels == 1])) or 'nothing'}"

    def error(row: Any) -> list[str]:
        if pd.notna(row.called):
            return [labelled(row.image), f"Called: {readable(row.called)}"]
        fault = "Missed" if row.truth else "Wrongly called"
        return [
            labelled(row.image),
            f"{fault}: {readable(row.label)}, probability {row.probability:.2f}",
        ]

    def doubt(row: Any) -> list[str]:
        fault = "May be wrong" if row.given else "May be missing"
        return [labelled(row.image), f"{fault}: {readable(row.label)}"]

    tested = cohort.labels.loc[predictions.image.unique()]
    candidates = heat_map_candidates(tested, cohort.targets)
    return {
        "errors": _cards(worst_errors(predictions, cohort), cohort, error),
        "suspects": _cards(suspects, cohort, doubt),
        "heat_maps": [name for name, images in candidates.items() if len(images)],
    }
