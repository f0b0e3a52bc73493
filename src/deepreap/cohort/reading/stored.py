"""Read what the grading page has stored, and keep a copy of each graded batch beside it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from deepreap.cohort.identifiers import id_key
from deepreap.cohort.reading.file_finder import FileFinder
from deepreap.cohort.reading.scales import settled
from deepreap.cohort.reading.targets import Graded
from deepreap.cohort.store import Answer, Store, StoreError, standing
from deepreap.cohort.targets import Classes, Targets
from deepreap.io.cells import plain
from deepreap.progress import announce
from deepreap.settings.reading import ReadingSettings, listed

# In a stored target's record: whether it was named on the page, and not by a sheet or a setting.
DECLARED = "declared"


def stored_targets(records: Sequence[dict[str, Any]]) -> Targets:
    return Targets.from_records(
        {k: v for k, v in each.items() if k != DECLARED} for each in records
    )


def add_declared_targets(
    graded: Graded, records: Sequence[dict[str, Any]], settings: ReadingSettings
) -> None:
    ignored = set(map(plain, listed(settings.ignore_columns)))
    for target in stored_targets([each for each in records if each[DECLARED]]):
        if plain(target.name) not in ignored:
            graded.targets.setdefault(target.name, target)


def keep_shown_scales(graded: Graded, records: Sequence[dict[str, Any]]) -> None:
    """Give each class and grade the values that the page has offered, unless a setting gives them.

    Otherwise a scale would shrink to the values that the sheets happen to hold.
    """
    for shown in stored_targets(records):
        own = graded.targets.get(shown.name)
        if isinstance(own, Classes) and own.kind == shown.kind and not own.values:
            found = graded.values[own.name].dropna()
            new = found[~found.map(id_key).isin(list(map(id_key, shown.values)))]
            both = pd.Series([*shown.values, *new.unique()], dtype=object)
            graded.targets[own.name] = (
                settled(own, both)[0] if len(new) else replace(own, values=shown.values)
            )


def answers_by_file(
    answers: Sequence[Answer], targets: Targets, finder: FileFinder
) -> Iterator[tuple[str, Answer]]:
    """Each answer with the file that has its bytes. A ruling holds for every copy of that file."""
    lost = 0
    for answer in answers:
        if (file := finder.find(answer.digest, answer.image)) is None:
            lost += 1
        else:
            files = finder.copies_of(file) if answer.kind == "ruling" else [file]
            yield from ((each, answer) for each in files)
    if lost:
        announce(
            f"{lost} stored gradings are not used: no photograph here has the bytes of the one that was "
            "graded. If those files were edited, put the originals back."
        )
    if unused := sorted({name for each in answers for name in each.said} - set(targets.names)):
        announce(f"The stored gradings of {unused} are not used: the study has no such target.")


def as_answers(rows: pd.DataFrame, values: pd.DataFrame) -> list[Answer]:
    """Rows of batches in the store's form. `rows` has the fields of `Answer` that they know."""
    said = values.loc[rows.index].to_dict("records")
    answers = (
        Answer("grading", said={k: v for k, v in own.items() if pd.notna(v)}, **row)
        for row, own in zip(rows.to_dict("records"), said, strict=True)
    )
    return [each for each in answers if each.said or each.ungradable or each.note]


def keep_copies(store: Store, answers: Sequence[Answer], sources: Collection[str]) -> None:
    """`answers` are all that the batches `sources` hold. Add what is new, and withdraw what is gone."""

    def content(answer: Answer) -> Answer:
        return replace(answer, token="", time="", image="")

    kept, present = (
        {(each.source, each.digest, each.grader): each for each in own if each.source in sources}
        for own in (standing(store.answers()), standing(answers))
    )
    same = {key for key in kept.keys() & present if content(kept[key]) == content(present[key])}
    withdrawn = [
        Answer("undo", old.grader, old.digest, old.image, source=old.source, undoes=old.token)
        for key, old in kept.items()
        if key not in same
    ]
    try:
        store.add(withdrawn + [new for key, new in present.items() if key not in same])
    except (StoreError, OSError) as error:
        announce(f"The batches were read, but the store has no copy of them yet. {error}")
