"""Find a font for letters, such as Chinese ones, that Matplotlib's own lacks."""

from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from deepreap.progress import announce

_OWN_FONT = "DejaVu Sans"


@cache
def _letters_of(path: str) -> frozenset[str]:
    with suppress(OSError, RuntimeError):
        return frozenset(map(chr, FT2Font(path).get_charmap()))
    return frozenset()


@cache
def _families_for(letters: frozenset[str]) -> list[str]:
    """The system is searched anew: Matplotlib's list lacks fonts that were installed after it."""
    families, missing = [], set(letters)
    for path in sorted(
        font_manager.findSystemFonts(), key=lambda path: ("Regular" not in path, path)
    ):
        if missing & _letters_of(path):
            with suppress(OSError, RuntimeError, NotImplementedError):
                font_manager.fontManager.addfont(path)
                families.append(FT2Font(path).family_name)
                missing -= _letters_of(path)
        if not missing:
            return families
    announce(
        f"No installed font has the letters {''.join(sorted(missing)[:20])}, so figures show boxes for them. "
        "Install a Noto font for that script (for Chinese, Japanese and Korean it is Noto Sans CJK: "
        "`apt install fonts-noto-cjk`), delete the figures, and run again."
    )
    return families


def add_fallback_fonts(drawing: Figure) -> None:
    texts = drawing.findobj(Text)
    letters = {letter for text in texts for letter in text.get_text() if letter.isprintable()}
    if missing := letters - _letters_of(font_manager.findfont(_OWN_FONT)):
        for text in texts:
            text.set_fontfamily([_OWN_FONT, *_families_for(frozenset(missing))])
