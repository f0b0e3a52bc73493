"""A cohort that has been read, but not yet checked against its files."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from deepreap.cohort.cohort import Cohort


class Problem(NamedTuple):
    """Something that stops a study, unless `skip_problems` is set. Then `image` is left out."""

    kind: str
    text: str
    image: str | None = None


@dataclass
class Draft:
    cohort: Cohort
    # What each column was taken for, in words, and the settings that would say so.
    roles: dict[str, str] = field(default_factory=dict)
    guessed: dict[str, Any] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    # Files that are no pictures, with the reason.
    passed_over: dict[str, str] = field(default_factory=dict)
    sheet_digest: str | None = None
    # Whether the labelling loop has begun, so that more labels may come.
    is_being_graded: bool = False

    def __post_init__(self) -> None:
        # JSON gives them back as lists.
        self.problems = [Problem(*each) for each in self.problems]
