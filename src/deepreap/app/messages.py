"""What the browser may send."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, StringConstraints, model_validator

from deepreap.app.sitting import Screen
from deepreap.cohort.gradings import RULING
from deepreap.cohort.identifiers import id_key
from deepreap.cohort.reading.batches import NOT_LABELS
from deepreap.cohort.reading.values import UNGRADABLE_WORDS
from deepreap.cohort.targets import Target, Targets
from deepreap.io.cells import MISSING, plain
from deepreap.io.limits import MAX_LABELS

LONGEST_NAME = 100


def checked_name(text: str) -> str:
    name = " ".join(text.split())
    if not name or len(name) > LONGEST_NAME or not name.isprintable() or name == RULING:
        raise ValueError(
            f"A name must be 1 to {LONGEST_NAME} printable characters, and not {RULING}."
        )
    return name


Name = Annotated[str, AfterValidator(checked_name)]
Token = Annotated[str, StringConstraints(pattern=r"^[\w-]{8,64}$")]


class Opening(BaseModel):
    grader: Name
    screen: Screen = "grade"


class Undoing(Opening):
    token: Token


class Answering(Undoing):
    id: str
    said: dict[str, str] = {}
    ungradable: bool = False
    skip: bool = False
    more: bool = False
    note: str = Field("", max_length=2000)
    seconds: float | None = Field(None, ge=0, allow_inf_nan=False)


class NewTarget(BaseModel):
    name: Name
    kind: Literal["finding", "grade", "class"]
    values: list[Name] = Field([], max_length=MAX_LABELS)

    @model_validator(mode="after")
    def _can_stand_in_a_sheet(self) -> Self:
        if plain(self.name) in NOT_LABELS:
            raise ValueError(
                f"{self.name!r} is a column of every batch. Give the target another name."
            )
        if self.kind != "finding" and not 2 <= len(set(map(id_key, self.values))) == len(
            self.values
        ):
            raise ValueError(f"{self.name!r} needs two or more values, each named once.")
        for value in self.values:
            if plain(value) in MISSING or UNGRADABLE_WORDS.fullmatch(plain(value)):
                raise ValueError(
                    f"Leave out {value!r}: unsure and ungradable have keys of their own."
                )
        return self

    def target(self) -> Target:
        return Targets.from_records([self.model_dump()])[0]


class NewTargets(BaseModel):
    targets: list[NewTarget] = Field(min_length=1, max_length=MAX_LABELS)

    @model_validator(mode="after")
    def _named_once(self) -> Self:
        if len({plain(each.name) for each in self.targets}) < len(self.targets):
            raise ValueError("Two targets have the same name.")
        return self
