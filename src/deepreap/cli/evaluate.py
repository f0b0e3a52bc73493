"""`deepreap evaluate`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from deepreap.api.cohorts import complete
from deepreap.cohort.checks import Checked
from deepreap.cohort.describing import describe_draft
from deepreap.cohort.reading.drafting import read_draft
from deepreap.cohort.sources import find_images
from deepreap.io.cells import plain
from deepreap.io.files import write_table
from deepreap.io.outputs import replacing_outputs
from deepreap.models.classifier import Classifier
from deepreap.progress import announce
from deepreap.report.evaluation import Evaluation
from deepreap.settings import Settings


def parted_rename(rename: str, known: Sequence[str]) -> tuple[str, str]:
    """`MODEL LABEL=SHEET LABEL`. Either may hold an equals sign itself, as `DR_ICDR >= 2` does."""
    readings = [(rename[:n], rename[n + 1 :]) for n, letter in enumerate(rename) if letter == "="]
    fitting = [each for each in readings if plain(each[0]) in map(plain, known)]
    return fitting[-1] if fitting else (rename, "")


def parted_renames(renames: Sequence[str], known: Sequence[str]) -> dict[str, str]:
    return dict(parted_rename(each, known) for each in renames)


def read_labelled(settings: Settings) -> Checked:
    """A file that nobody labelled is not scored, so it need not even be readable."""
    draft = read_draft(find_images(settings), settings)
    announce(describe_draft(draft))
    is_wanted = draft.cohort.labels.notna().any(axis=1) | draft.cohort.photographs.ungradable
    labelled = replace(draft, cohort=draft.cohort.subset(is_wanted.index[is_wanted]))
    return complete(labelled, settings, for_training=False)


def write_evaluation(folder: Path, settings: Settings, renames: Sequence[str], out: Path) -> None:
    model = Classifier.load(folder, settings=settings)
    checked, rename = read_labelled(model.settings), parted_renames(renames, model.targets.names)
    evaluation = Evaluation(model, checked.cohort, rename, checked.counts)
    with replacing_outputs(out) as scratch:
        evaluation.write(scratch)
        write_table(checked.left_out, scratch / "left_out.csv")
    print(f"{evaluation}\nThe report is {out / 'report.html'}")
