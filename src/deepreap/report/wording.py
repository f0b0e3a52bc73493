"""Numbers and lists, as they stand in a sentence."""

from collections.abc import Sequence

import pandas as pd

from deepreap.evaluation.intervals import Estimate

_SMALLEST_P_VALUE = 0.001


def estimate(row: pd.Series, name: str) -> Estimate:
    return row[name], row[f"{name}_low"], row[f"{name}_high"]


def with_interval(estimate: Estimate, sign: str = "") -> str:
    value, low, high = estimate
    return f"{value:{sign}.3f} ({low:{sign}.3f} to {high:{sign}.3f})"


def percent(estimate: Estimate) -> str:
    value, low, high = estimate
    return f"{value:.0%} ({low:.0%} to {high:.0%})"


def p_value_text(p_value: float) -> str:
    return f"< {_SMALLEST_P_VALUE}" if p_value < _SMALLEST_P_VALUE else f"{p_value:.3f}"


def p_value_clause(p_value: float) -> str:
    return f"p = {p_value_text(p_value)}".replace("= <", "<")


def in_a_list(names: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
