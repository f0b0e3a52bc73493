"""The questions that the page asks of each photograph, and the key for each answer."""

from collections.abc import Iterator
from string import ascii_lowercase
from typing import Any

from deepreap.cohort.targets import Finding, Grade, Target, Targets

# The page's own: healthy, ungradable, unsure, skip, undo, note, more, the views, other, fit.
_RESERVED = "hxusznmrcof"
_KEYS = [*"1234567890", *(key for key in ascii_lowercase if key not in _RESERVED)]
_KEYS += list(ascii_lowercase.upper())


def _choices(target: Target) -> list[tuple[str, str]]:
    """Each value that has a button, with the button's text."""
    if isinstance(target, Finding):
        return [("1", target.name)]
    return [(value, value) for value in target.values]


def _wished_keys(target: Target, text: str) -> Iterator[str]:
    """A number's own digit, or else a letter of the text."""
    if isinstance(target, Grade) and not text.isdigit():
        yield str(target.values.index(text))
    initials = [word[0] for word in text.lower().split()]
    yield from [text] if text.isdigit() else [*initials, *text.lower()]


def assign_keys(targets: Targets) -> dict[tuple[str, str], str]:
    """By target and value. Grades choose first. Once the keys run out, a button has none."""
    free, keys = list(_KEYS), dict[tuple[str, str], str]()
    in_turn = sorted(targets, key=lambda target: not isinstance(target, Grade))
    for target in in_turn:
        wishes = {value: list(_wished_keys(target, text)) for value, text in _choices(target)}
        if isinstance(target, Grade) and not all(own[0] in free for own in wishes.values()):
            # A second scale gets a row of keys, and not the digits that happen to be left.
            wishes = {value: [key for key in "qwetyi" if key in free] for value in wishes}
        for value, wished in wishes.items():
            if key := next((each for each in [*wished, *free] if each in free), None):
                free.remove(key)
                keys[target.name, value] = key
    return keys


def healthy_value(target: Target) -> str | None:
    """None for a class that has no value such as "normal"."""
    if isinstance(target, Finding):
        return "0" if target.pathologies()[0] else "1"
    pairs = zip(target.values, target.pathologies(), strict=True)
    return next((value for value, is_disease in pairs if not is_disease), None)


def describe_form(targets: Targets) -> list[dict[str, Any]]:
    keys = assign_keys(targets)
    return [
        {
            "name": target.name,
            "kind": target.kind,
            "healthy": healthy_value(target),
            "choices": [
                {"value": value, "text": text, "key": keys.get((target.name, value))}
                for value, text in _choices(target)
            ],
        }
        for target in targets
    ]
