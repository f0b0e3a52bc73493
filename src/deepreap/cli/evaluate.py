"""`deepreap evaluate`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from deepreap.api.cohorts import complete
from deepreap.api.models import evaluate
from deepreap.cohort.reading import read_draft
from deepreap.cohort.sources import find_images
from deepreap.models.classifier import Classifier
from deepreap.settings import Settings


def write_evaluation(folder: Path, settings: Settings, renames: Sequence[str], out: Path) -> None:
    model = Classifier.load(folder, settings=settings)
    draft = read_draft(*find_images(settings), settings)
    # A file that nobody labelled is not scored, so it need not even be readable.
    is_wanted = draft.cohort.labels.notna().any(axis=1) | draft.cohort.photographs.ungradable
    labelled = replace(draft, cohort=draft.cohort.subset(is_wanted.index[is_wanted]))
    cohort, counts = complete(labelled, model.settings)
    evaluation = evaluate(model, cohort, dict(each.partition("=")[::2] for each in renames))
    evaluation.summary |= {key: counts[key] for key in ("files", "excluded", "named_without_file")}
    evaluation.save(out)
    print(evaluation)
