"""From image files and their sheets to a draft of a cohort."""

from collections.abc import Sequence
from pathlib import Path

from deepreap.cache import file_digest
from deepreap.cohort.cohort import Cohort
from deepreap.cohort.draft import Draft, Problem
from deepreap.cohort.graded_batches import add_graded
from deepreap.cohort.gradings import as_gradings, finding_values
from deepreap.cohort.label_sheet import describe, find_sheet, read_label_sheet, unlabelled
from deepreap.cohort.targets import Targets
from deepreap.progress import announce
from deepreap.settings.reading import ReadingSettings


def read_draft(
    folder: Path, files: Sequence[str], settings: ReadingSettings, graded: Sequence[str] = ()
) -> Draft:
    """`files` are paths from `folder`, and `graded` the sheets of batches that were filled in."""
    sheet = Path(settings.labels) if settings.labels else find_sheet(folder)
    tables = read_label_sheet(sheet, files, settings) if sheet else unlabelled(files, settings)
    add_graded(tables, list(map(Path, graded)))
    announce(describe(tables))
    names = tables.photographs.image
    photographs = tables.photographs.reset_index().set_index("image")
    cohort = Cohort(
        photographs.assign(source=[str(folder / file) for file in files]),
        Targets.findings(tables.labels),
        as_gradings(finding_values(tables.labels.set_index(names))),
        tables.subgroups.set_index(names),
    )
    problems = [Problem(p["kind"], p["text"], names.get(p.get("file"))) for p in tables.problems]
    return Draft(cohort, tables.columns, problems, file_digest(sheet) if sheet else None)
