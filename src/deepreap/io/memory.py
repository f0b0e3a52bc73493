"""A job's peak memory, as the system keeps it. Snakemake looks only every 30 s, and misses peaks."""

import re
import resource
import sys
from pathlib import Path

_LINE = re.compile(r"^Peak memory: (\d+) MB$", re.MULTILINE)


def peak_line() -> str:
    """For the log. It counts the larger of this process and any that it has waited for."""
    peak = max(
        resource.getrusage(who).ru_maxrss
        for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return f"Peak memory: {peak * bytes_per_unit // 2**20} MB"


def logged_peak_mb(log: Path) -> float:
    found = _LINE.findall(log.read_text("utf-8")) if log.exists() else []
    return float(found[-1]) if found else float("nan")
