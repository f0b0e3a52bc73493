"""A cohort that has been read, but not yet checked against its files."""

from dataclasses import dataclass, field
from typing import NamedTuple

from deepreap.cohort.cohort import Cohort


class Problem(NamedTuple):
    """Something that stops a study, unless `skip_problems` is set. Then `image` is left out."""

    kind: str
    text: str
    image: str | None = None


@dataclass
class Draft:
    cohort: Cohort
    # What each column was taken for, in words.
    roles: dict[str, str] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    sheet_digest: str | None = None
