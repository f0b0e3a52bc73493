"""`deepreap evaluate`: a saved model, unchanged, on another labelled set."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from deepreap.cohort.checking import check_photographs
from deepreap.cohort.groups import patient_groups
from deepreap.cohort.label_sheet import describe, read_label_sheet
from deepreap.encoders.preparation import keypoint_store, picture_store, prepare_files
from deepreap.errors import UserError
from deepreap.evaluation.clinical import clinical_table, with_truth
from deepreap.io.archives import image_files
from deepreap.io.files import write_json, write_table
from deepreap.io.sheets import find_column, plain
from deepreap.metrics import micro_f2
from deepreap.models.interface import prediction_table
from deepreap.models.saved import SavedModel
from deepreap.models.training_eyes import match_with_training
from deepreap.progress import tell
from deepreap.report import clinical_figures
from deepreap.report.style import for_reading, save_table


def in_model_terms(
    labels: pd.DataFrame, known: Sequence[str], renames: Sequence[str]
) -> pd.DataFrame:
    """The sheet's labels under the model's names: those that match, and those in `renames`."""
    sources = {name: column for name in known for column in labels if plain(column) == plain(name)}
    for rename in renames:
        ours, _, theirs = rename.partition("=")
        if plain(ours) not in map(plain, known):
            raise UserError(
                f"`--map` takes 'MODEL LABEL=SHEET LABEL', and the model's labels are {list(known)}."
            )
        sources[find_column(known, ours, "--map")] = find_column(labels, theirs, "--map")
    if not sources:
        raise UserError(
            f"The model's labels are {list(known)} and the sheet's are {list(labels)}. Say which "
            "are the same with `--map 'MODEL LABEL=SHEET LABEL'`."
        )
    if missing := [name for name in known if name not in sources]:
        tell(f"Not scored, since the sheet has no such label: {', '.join(missing)}.")
    return pd.DataFrame({name: labels[column] for name, column in sources.items()}).dropna(
        how="all"
    )


def evaluate_model(
    saved: SavedModel, config: Mapping[str, Any], renames: Sequence[str], out: Path
) -> None:
    cache = Path(config["cache_dir"])
    folder, files = image_files(Path(config["images"]), cache)
    reading = read_label_sheet(Path(config["labels"]), files, config)
    tell(describe(reading))
    labels = in_model_terms(reading.labels, saved.labels, renames)
    if labels.empty:
        raise UserError("No image has a label that the model knows.")
    prepared = prepare_files(folder, list(labels.index), saved.preparation, cache, saved.threads)
    table, counts = check_photographs(
        reading.photographs.loc[labels.index].reset_index(),
        prepared,
        reading.problems,
        config["skip_problems"],
    )
    keypoints, digests = keypoint_store(cache), list(table.digest)
    eyes, was_trained_on = match_with_training(
        saved.folder, digests, [keypoints[d] for d in digests], saved.threads
    )
    scores, is_unfamiliar = saved.score(
        digests, picture_store(cache, saved.preparation).__getitem__
    )

    predictions = prediction_table(
        table.image.to_numpy(), saved.labels, scores, saved.model.decisions
    )
    groups = pd.Series(patient_groups(table, eyes), table.image)
    scored = with_truth(predictions, labels.loc[table.file].set_index(table.image), groups)
    limits = config["report"]["least_cases"], config["report"]["interval_width"], config["seed"]
    measures = clinical_table(scored, *limits)
    out.mkdir(parents=True, exist_ok=True)
    write_table(predictions, out / "predictions.csv")
    save_table(measures, out / "measures.csv")
    clinical_figures.discrimination_curves(scored, str(out / "curves.png"))
    clinical_figures.calibration_plots(scored, str(out / "calibration.png"))
    summary = counts | {
        "images": len(table),
        "patients": groups.nunique(),
        "unfamiliar": is_unfamiliar.sum(),
    }
    summary["micro_f2"] = micro_f2(scored[["truth"]].to_numpy(), scored[["predicted"]].to_numpy())
    summary["in_training"] = None if was_trained_on is None else was_trained_on.sum()
    write_json(summary, out / "summary.json")

    print(
        for_reading(
            measures.filter(regex="^(label|positives|auroc|sensitivity|specificity)")
        ).to_string(index=False)
    )
    print(
        f"Micro F2 is {summary['micro_f2']:.3f}. "
        f"{is_unfamiliar.sum()} of {len(table)} images are unlike the training images."
    )
    if was_trained_on is None:
        print(
            "The model has no training_eyes.npz, so it can't tell whether these eyes were in training."
        )
        return
    write_table(table.loc[was_trained_on, ["image"]], out / "in_training.csv")
    print(f"{was_trained_on.sum()} of {len(table)} images show an eye that was in training.")
    unseen = scored[~scored.group.isin(groups[was_trained_on])]
    if 0 < len(unseen) < len(scored):
        save_table(clinical_table(unseen, *limits), out / "measures_unseen.csv")
        print("They flatter these scores. measures_unseen.csv leaves their patients out.")
