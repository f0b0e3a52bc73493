"""Open, use, evaluate and compare models."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from deepreap.models.model_format import read_description

if TYPE_CHECKING:
    from deepreap.cohort.cohort import Cohort
    from deepreap.cohort.from_arrays import Images
    from deepreap.models.classifier import Classifier
    from deepreap.models.screening import Screening
    from deepreap.report.comparison import Comparison
    from deepreap.report.evaluation import Evaluation


def load(folder: str | Path, **settings: Any) -> Any:
    """Open a saved model: a `Classifier` of photographs, or the table study's `TableModel`.

    `settings` may name a `cache_dir` and a `weights_dir`.
    """
    # Each kind loads only its own libraries, so that `deepreap predict` starts quickly.
    folder = Path(folder).expanduser()
    if read_description(folder)["kind"] == "table":
        from deepreap.tabular.saved import TableModel

        return TableModel(folder)
    from deepreap.models.classifier import Classifier

    return Classifier.load(folder, **settings)


def decide(model: "Classifier", images: "Images") -> "Screening":
    """Refer, no referral or retake, in the tables `images`, `eyes` and `patients`. For research only.

    `images` is whatever `predict` takes. Unless it is a cohort, patients and sides come from file
    names and DICOM tags.
    """
    from deepreap.cohort.identifying import identify
    from deepreap.models.screening import screen

    return screen(model, *identify(images, model.settings))


def evaluate(
    model: "Classifier", cohort: "Cohort", rename: Mapping[str, str] | None = None
) -> "Evaluation":
    """The clinical measures of `model` on `cohort`, with its thresholds fixed.

    `rename` maps a target of the model to the cohort's name for it, where the two differ.
    """
    from deepreap.report.evaluation import Evaluation

    return Evaluation(model, cohort, rename or {})


def compare(
    first: "Classifier",
    second: "Classifier",
    cohort: "Cohort",
    rename: Mapping[str, str] | None = None,
) -> "Comparison":
    """Paired differences, `second` less `first`, on the targets that both share with `cohort`.

    `rename` maps a target of either model to the cohort's name for it.
    """
    from deepreap.report.comparison import compare_models

    return compare_models(first, second, cohort, rename or {})
