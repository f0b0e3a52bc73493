"""`deepreap grade`: serve the grading page, or export what graders have said."""

from pathlib import Path

from deepreap.app.messages import checked_name
from deepreap.app.serving import listen, serve
from deepreap.app.sitting import Sitting
from deepreap.app.study import Study
from deepreap.app.study_run import StudyRun
from deepreap.cohort.batch_folders import filled_sheets, labelling_folder
from deepreap.cohort.reading.drafting import read_draft
from deepreap.cohort.sources import find_images
from deepreap.cohort.store import Store
from deepreap.cores import available_cores
from deepreap.errors import UserError
from deepreap.labelling.export import export_answers
from deepreap.models.frozen import FrozenLearner
from deepreap.settings import Settings


def _export(settings: Settings, folder: Path, path: Path) -> None:
    store = Store(folder)
    if batches := filled_sheets(folder):
        # Reading copies what is new in them to the store.
        read_draft(find_images(settings), settings, batches, store)
    if not (answers := store.answers()):
        raise UserError(f"{folder} holds no gradings yet.")
    export_answers(answers, path)
    print(path)


def run_grading(
    settings: Settings,
    configfile: Path,
    grader: str | None,
    port: int,
    browser: bool,
    export: Path | None,
) -> None:
    folder = Path(settings.labelling.folder or labelling_folder(settings.outdir, may_move=True))
    if export:
        return _export(settings, folder, export)
    try:
        grader = None if grader is None else checked_name(grader)
    except ValueError as error:
        raise UserError(f"`--grader`: {error}") from None
    with listen(port) as listener:
        # One core is left to the graders.
        learner = FrozenLearner(settings, threads=max(1, available_cores() - 1))
        sitting = Sitting(
            Study.read(settings, folder), lambda: learner.encoder.encode, learner.threads
        )
        serve(sitting, StudyRun(configfile, settings), listener, grader, browser)
