"""The table of the participants, and subgroups in a form that singles out nobody."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
import pandas as pd

from deepreap.cohort.cohort import Cohort
from deepreap.cohort.identifying import patients_and_eyes
from deepreap.cohort.targets import Finding
from deepreap.io.cells import is_number

# A level that fewer patients share might name one of them.
LEAST_PATIENTS = 5
_LEAST_FOR_QUARTILES = 20
_MOST_NUMERIC_LEVELS = 6
_RARE, _NOT_GIVEN = "other (rare values)", "not given"


def _as_measurements(values: pd.Series) -> pd.Series | None:
    given = values.dropna()
    if given.nunique() > _MOST_NUMERIC_LEVELS and given.map(is_number).all():
        return given.str.replace(",", ".").astype(float)
    return None


def shareable_levels(values: pd.Series, groups: pd.Series, are_names: bool = False) -> pd.Series:
    """Numbers in three bands, unless they `are_names`, and rare values pooled. Levels are in order."""
    given = values.dropna()
    order = sorted(given.unique())
    if not are_names and (numbers := _as_measurements(values)) is not None:
        low, high = (float(f"{cut:.2g}") for cut in numbers.quantile([1 / 3, 2 / 3]))
        order = [f"under {low:g}", f"{low:g} to under {high:g}", f"{high:g} or more"]
        given = pd.Series(
            np.select([numbers < low, numbers < high], order[:2], order[2]), given.index
        )
    patients = groups[given.index].groupby(given).transform("nunique")
    levels = given.where(patients >= LEAST_PATIENTS, _RARE).reindex(values.index).fillna(_NOT_GIVEN)
    order = list(dict.fromkeys([*order, _RARE, _NOT_GIVEN]))
    return levels.astype(pd.CategoricalDtype(order, ordered=True)).cat.remove_unused_categories()


def shareable_subgroups(cohort: Cohort) -> dict[str, pd.Series]:
    """The site and each subgroup that the cohort has, as every image's level."""
    photographs = cohort.photographs
    return {
        name: shareable_levels(values, photographs.group, are_names=name == "site")
        for name, values in [("site", photographs.site), *cohort.subgroups.items()]
        if values.notna().any()
    }


def _share(count: int, total: int) -> str:
    return f"{count:,} ({count / total:.1%})"


def _quartiles(numbers: pd.Series, patients: pd.Series) -> str:
    own = numbers.groupby(patients).mean().dropna()
    if len(own) < _LEAST_FOR_QUARTILES:
        return ""
    low, median, high = (float(f"{each:.3g}") for each in own.quantile([0.25, 0.5, 0.75]))
    return f"{median:g} ({low:g} to {high:g})"


def _column(
    cohort: Cohort, images: pd.Index, readable: Callable[[str], str]
) -> Iterator[tuple[tuple[str, str], str]]:
    """What is counted, and its value among `images`. The rows are the same for any images."""
    everyone = patients_and_eyes(cohort.photographs)
    people = everyone.loc[images]
    yield ("Patients", ""), f"{people.patient.nunique():,}"
    yield ("Eyes", ""), f"{people.eye.nunique():,}"
    yield ("Images", ""), f"{len(images):,}"

    for name, levels in shareable_subgroups(cohort).items():
        is_of_patients = levels.groupby(everyone.patient).nunique().max() == 1
        counted = people.drop_duplicates("patient").index if is_of_patients else images
        title = f"{readable(name)} ({'patients' if is_of_patients else 'images'})"
        if name != "site" and (numbers := _as_measurements(cohort.subgroups[name])) is not None:
            yield (title, "median (quartiles)"), _quartiles(numbers.reindex(images), people.patient)
        for level, count in levels[counted].value_counts(sort=False).items():
            yield (title, level), _share(count, len(counted))

    for target in cohort.targets:
        values = cohort.values[target.name][images]
        if target.by_patient:
            values = values.groupby(people.patient).first()
        title = f"{readable(target.name)} ({'patients' if target.by_patient else 'images'})"
        wording = {value: value for value in target.values}
        for value, level in ({"1": "present"} if isinstance(target, Finding) else wording).items():
            yield (title, level), _share((values == value).sum(), len(values))
        if cohort.values[target.name][cohort.labelled.index].isna().any():
            yield (title, "unknown"), _share(values.isna().sum(), len(values))


def participant_table(
    cohort: Cohort, parts: Mapping[str, pd.Index], readable: Callable[[str], str] = str
) -> pd.DataFrame:
    """A column for each of `parts`, which are sets of labelled images."""
    columns = {part: dict(_column(cohort, images, readable)) for part, images in parts.items()}
    names = pd.DataFrame(list(next(iter(columns.values()))), columns=["characteristic", "level"])
    return names.assign(**{part: list(cells.values()) for part, cells in columns.items()})
