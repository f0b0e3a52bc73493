"""Split a backbone pass into jobs. The Snakefile reads this: standard library only."""

from collections.abc import Sequence

# A job of this many images takes some minutes, so starting it costs little beside that.
_IMAGES_PER_PART, _MOST_PARTS = 2000, 50


def backbone_parts(images: int) -> list[str]:
    """Names such as "1_of_3". Each says all that its job needs to know."""
    count = min(max(1, -(-images // _IMAGES_PER_PART)), _MOST_PARTS)
    return [f"{number}_of_{count}" for number in range(1, count + 1)]


def share_of[Item](items: Sequence[Item], part: str) -> Sequence[Item]:
    number, count = map(int, part.split("_of_"))
    return items[number - 1 :: count]
