"""Results that make a page of their own: in a notebook, or in a folder with its tables and figures."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd
from matplotlib.figure import Figure

from deepreap.io.outputs import replacing_outputs
from deepreap.report.provenance import versions
from deepreap.report.rendering import render
from deepreap.report.results import Results
from deepreap.report.style import save_figure
from deepreap.report.tables import save_table
from deepreap.report.word import save_as_word
from deepreap.settings import Settings


class Publication(ABC):
    """Its tables, figures and page hold aggregates only."""

    template: ClassVar[str]
    settings: Settings

    @abstractmethod
    def tables(self) -> dict[str, pd.DataFrame]:
        """By file name."""

    @abstractmethod
    def figures(self) -> dict[str, Figure]:
        """By file name."""

    @abstractmethod
    def context(self, results: Results) -> dict[str, Any]:
        """What the template needs beside the tables and figures."""

    def _page(self, results: Results, in_notebook: bool) -> str:
        context = self.context(results) | {"config": self.settings, "versions": versions()}
        readable = self.settings.report.readable
        return render(self.template, results, readable, in_notebook=in_notebook, **context)

    def _repr_html_(self) -> str:
        return self._page(Results(self.tables() | self.figures()), in_notebook=True)

    def save(self, folder: str | Path) -> None:
        """Write the command's files, in place of any earlier ones."""
        with replacing_outputs(Path(folder).expanduser()) as scratch:
            self.write(scratch)

    def write(self, folder: Path) -> None:
        results: dict[str, Any] = self.tables()
        for name, table in results.items():
            if len(table):
                save_table(table, folder / f"{name}.csv", self.settings.report.readable)
        for name, drawing in self.figures().items():
            results = results | {name: folder / f"{name}.png"}
            save_figure(drawing, results[name])
        page = self._page(Results(results), in_notebook=False)
        (folder / "report.html").write_text(page, encoding="utf-8")
        save_as_word(page, folder / "report.docx")
