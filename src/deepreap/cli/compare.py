"""`deepreap compare`."""

from collections.abc import Sequence
from pathlib import Path

from deepreap.cli.evaluate import parted_renames, read_labelled
from deepreap.io.files import write_table
from deepreap.io.outputs import replacing_outputs
from deepreap.models.classifier import Classifier
from deepreap.report.comparison import compare_models
from deepreap.settings import Settings


def write_comparison(
    first: Path, second: Path, settings: Settings, renames: Sequence[str], out: Path
) -> None:
    one, other = (Classifier.load(folder, settings=settings) for folder in (first, second))
    checked = read_labelled(one.settings)
    rename = parted_renames(renames, one.targets.names + other.targets.names)
    comparison = compare_models(one, other, checked.cohort, rename)
    with replacing_outputs(out) as scratch:
        comparison.write(scratch)
        write_table(checked.left_out, scratch / "left_out.csv")
    print(f"{comparison}\nThe report is {out / 'report.html'}")
