"""What every group of settings shares: the kinds of value, merging, and errors as sentences."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
)

from deepreap.errors import UserError


def setting(default: Any, description: str | None = None, **limits: Any) -> Any:
    return Field(default, description=description, **limits)


def _without_repeats(values: list[Any]) -> list[Any]:
    if len(set(values)) < len(values):
        raise ValueError("it names a value twice")
    return values


def _expanded(path: Any) -> Any:
    return str(Path(path).expanduser()) if path and isinstance(path, str | Path) else path


Unique = AfterValidator(_without_repeats)
FilePath = Annotated[str, Field(min_length=1), BeforeValidator(_expanded)]
Count = Annotated[int, Field(ge=1)]
Natural = Annotated[int, Field(ge=0)]
Positive = Annotated[float, Field(gt=0)]
Share = Annotated[float, Field(gt=0, lt=1)]
Shares = Annotated[list[Share], Field(min_length=1), Unique]
Chance = Annotated[float, Field(ge=0, le=1)]


def _merged(defaults: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(defaults)
    for key, value in given.items():
        is_section = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = _merged(merged[key], value) if is_section else value
    return merged


def _as_sentence(error: ValidationError, given: Any, defaults: Any) -> str:
    # A value that fits none of several forms gets an error for each. The deepest says most.
    first = error.errors()[0]["loc"][:1]
    own = [each for each in error.errors() if each["loc"][:1] == first]
    fault = max(own, key=lambda each: (len(each["loc"]), not each["type"].endswith("_type")))
    keys, known = [], list(defaults)
    for part in fault["loc"]:
        if isinstance(given, list) and isinstance(part, int):
            given, defaults = given[part], None
        elif isinstance(given, Mapping) and part in given:
            keys.append(str(part))
            known = list(defaults) if isinstance(defaults, Mapping) else []
            given, defaults = given[part], defaults[part] if part in known else None
    name, message = ".".join(keys), fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "extra_forbidden":
        close = [".".join([*keys[:-1], each]) for each in get_close_matches(keys[-1], known, 1)]
        hint = f"Did you mean `{close[0]}`?" if close else "See config/config.yaml."
        return f"There is no setting `{name}`. {hint}"
    return f"The setting `{name}` is wrong: {message[0].lower()}{message[1:]}." if name else message


class Section(BaseModel):
    """A group of settings. A key that it does not know is an error."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, validate_default=True
    )

    @field_validator("*", mode="before")
    @classmethod
    def _read_null(cls, value: Any) -> Any:
        """Snakemake hands `null` over as text."""
        return None if isinstance(value, str) and value == "null" else value

    def changed(self, *layers: Mapping[str, Any]) -> Self:
        """A copy with each layer laid over the last. A layer may name just a part of a section."""
        values = defaults = self.model_dump()
        for layer in layers:
            values = _merged(values, layer)
        try:
            return self.model_validate(values)
        except ValidationError as error:
            raise UserError(_as_sentence(error, values, defaults)) from None

    def excerpt(self, keys: Iterable[str]) -> dict[str, Any]:
        """The plain values of some settings, such as "seed" or "sweep.tolerance"."""
        values, chosen = self.model_dump(), dict[str, Any]()
        for key in keys:
            section, _, name = key.partition(".")
            chosen = _merged(
                chosen, {section: {name: values[section][name]} if name else values[key]}
            )
        return chosen

    @classmethod
    def from_excerpt(cls, excerpt: Mapping[str, Any]) -> Self:
        """Settings in which reading any that the excerpt lacks is an AttributeError.

        So a job can't use a setting that its rule does not declare, and would not rerun for.
        """
        settings = cls.model_validate(excerpt)
        settings._forget_defaults()
        return settings

    def _forget_defaults(self) -> None:
        for name, value in list(self):
            if name not in self.model_fields_set:
                del self.__dict__[name]
            elif isinstance(value, Section):
                value._forget_defaults()
