"""`deepreap evaluate`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from deepreap.api.cohorts import complete
from deepreap.api.models import evaluate
from deepreap.cohort.describing import describe_draft
from deepreap.cohort.reading.drafting import read_draft
from deepreap.cohort.sources import find_images
from deepreap.io.cells import plain
from deepreap.io.files import write_table
from deepreap.io.outputs import replacing_outputs
from deepreap.models.classifier import Classifier
from deepreap.progress import announce
from deepreap.settings import Settings


def parted_rename(rename: str, known: Sequence[str]) -> tuple[str, str]:
    """`MODEL LABEL=SHEET LABEL`. Either may hold an equals sign itself, as `DR_ICDR >= 2` does."""
    readings = [(rename[:n], rename[n + 1 :]) for n, letter in enumerate(rename) if letter == "="]
    fitting = [each for each in readings if plain(each[0]) in map(plain, known)]
    return fitting[-1] if fitting else (rename, "")


def write_evaluation(folder: Path, settings: Settings, renames: Sequence[str], out: Path) -> None:
    model = Classifier.load(folder, settings=settings)
    draft = read_draft(find_images(settings), settings)
    announce(describe_draft(draft))
    # A file that nobody labelled is not scored, so it need not even be readable.
    is_wanted = draft.cohort.labels.notna().any(axis=1) | draft.cohort.photographs.ungradable
    labelled = replace(draft, cohort=draft.cohort.subset(is_wanted.index[is_wanted]))
    checked = complete(labelled, model.settings, for_training=False)
    evaluation = evaluate(
        model, checked.cohort, dict(parted_rename(each, model.targets.names) for each in renames)
    )
    counted = ("files", "excluded", "named_without_file", "passed_over")
    evaluation.summary |= {key: checked.counts[key] for key in counted}
    with replacing_outputs(out) as scratch:
        evaluation.write(scratch)
        write_table(checked.left_out, scratch / "left_out.csv")
    print(evaluation)
