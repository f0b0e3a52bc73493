"""Deep-ReAP: models of retinal photographs from few labels. docs/python.md is the guide.

cohort = deepreap.read_cohort("photographs", "grades.csv", group_column="patient")
train, test = cohort.split()
model = deepreap.Classifier().fit(train)
deepreap.evaluate(model, test)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

# The module of each public name. It is loaded on first use, so that a command or a workflow's job
# needs only the packages that it really uses.
_HOMES = {
    "Classifier": "models.classifier",
    "Cohort": "cohort.cohort",
    "KernelRidgeHead": "models.head",
    "UserError": "errors",
    "adapt": "api.adapting",
    "choose_images": "api.labels",
    "compare": "api.models",
    "decide": "api.models",
    "evaluate": "api.models",
    "find_suspect_labels": "api.labels",
    "load": "api.models",
    "make_cohort": "api.cohorts",
    "read_cohort": "api.cohorts",
    "spread_labels": "api.labels",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from deepreap.api.adapting import adapt
    from deepreap.api.cohorts import make_cohort, read_cohort
    from deepreap.api.labels import choose_images, find_suspect_labels, spread_labels
    from deepreap.api.models import compare, decide, evaluate, load
    from deepreap.cohort.cohort import Cohort
    from deepreap.errors import UserError
    from deepreap.models.classifier import Classifier
    from deepreap.models.head import KernelRidgeHead


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'deepreap' has no attribute {name!r}")
    return getattr(import_module(f"deepreap.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
