"""What the scripts that write tables and figures for print share."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from adapter import Job
from matplotlib.figure import Figure

from deepreap.report.style import save_figure
from deepreap.report.tables import Readable, save_table


def write_for_print(job: Job, results: Mapping[str, Any], readable: Readable = str) -> None:
    """As `Job.write`, but each table also as LaTeX and each figure as PNG and PDF."""
    for name, result in results.items():
        if isinstance(result, Figure):
            save_figure(result, job.output[name])
        elif isinstance(result, pd.DataFrame):
            save_table(result, job.output[name], readable)
        else:
            job.write({name: result})
