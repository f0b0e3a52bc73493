"""The papers' own figures, and the verdict on each of their claims."""

from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from deepreap.evaluation.intervals import Estimate

PUBLISHED: dict[str, Any] = yaml.safe_load(
    (Path(__file__).parent / "published.yaml").read_text("utf-8")
)


def printed_overall(stage: str) -> dict[str, Any]:
    """The first row of the paper's Table I, for `initial` or `refined`."""
    names = ("images", "precision", "recall", "f1", "f2")
    return dict(zip(names, PUBLISHED["deep_reap"]["table1"][stage]["overall"], strict=True))


def claim(text: str, published: str, measured: str, held: str) -> dict[str, str]:
    # A spreadsheet would take a cell that starts with a sign for a formula.
    published, measured = (
        f"by {cell}" if cell.startswith(("+", "-")) else cell for cell in (published, measured)
    )
    return {
        "claim": text,
        "published": published,
        "measured (95% interval)": measured,
        "held": held,
    }


def reaches(estimate: Estimate, published: float) -> str:
    _, low, high = estimate
    return "yes" if low >= published else "no" if high < published else "within the interval"


def is_gain(difference: Estimate) -> str:
    _, low, high = difference
    return "yes" if low > 0 else "no" if high < 0 else "not shown"


# The table of claims for data that are not a paper's own.
NO_CLAIMS = pd.DataFrame(columns=list(claim("", "", "", "")))
