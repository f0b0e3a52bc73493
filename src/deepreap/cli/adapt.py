"""`deepreap adapt`."""

from collections.abc import Sequence
from pathlib import Path

from deepreap.api.adapting import adapt
from deepreap.cli.evaluate import parted_renames, read_labelled
from deepreap.errors import UserError
from deepreap.io.outputs import replacing_outputs
from deepreap.models.classifier import Classifier
from deepreap.settings import Settings


def write_adapted(folder: Path, settings: Settings, renames: Sequence[str], out: Path) -> None:
    if out.resolve() == folder.resolve():
        raise UserError(
            "The adapted model would replace the one that it is made from. Name another `--out`."
        )
    model = Classifier.load(folder, settings=settings)
    cohort = read_labelled(model.settings).cohort
    adapted, comparison = adapt(model, cohort, parted_renames(renames, model.targets.names))
    # The folder is a model that may be handed on, so only aggregates go into it.
    with replacing_outputs(out) as scratch:
        comparison.write(scratch)
    adapted.save(out)
    print(f"{comparison}\nThe new model is {out}, and its report is {out / 'report.html'}")
