"""A model's results on a labelled cohort, for a notebook, a terminal or a folder."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from deepreap.evaluation.assessment import Assessment
from deepreap.io.files import write_json, write_table
from deepreap.io.outputs import replacing_outputs
from deepreap.report.clinical_figures import calibration_plots, discrimination_curves
from deepreap.report.page import render
from deepreap.report.results import Results, data_address
from deepreap.report.style import as_png, for_reading, save_figure, save_table


class Evaluation(Assessment):
    """`measures` has a row for each label. It prints as a table, and a notebook also shows plots."""

    def figures(self) -> dict[str, Figure]:
        return {
            "curves": discrimination_curves(self.scored),
            "calibration": calibration_plots(self.scored),
        }

    def sentences(self) -> list[str]:
        images = self.summary["images"]
        said = [
            f"Micro F2 is {self.summary['micro_f2']:.3f}. {self.summary['unfamiliar']} of {images} "
            "images are unlike the training images."
        ]
        if self.in_training is None:
            said.append(
                "The model has no training_eyes.npz, so it can't tell whether these eyes were in "
                "training."
            )
        else:
            said.append(
                f"{len(self.in_training)} of {images} images show an eye that was in training."
            )
        if self.measures_unseen is not None:
            said.append("They flatter these scores. `measures_unseen` leaves their patients out.")
        return said

    def __repr__(self) -> str:
        shown = self.measures.filter(regex="^(label|positives|auroc|sensitivity|specificity)")
        tables = [
            for_reading(each).to_string(index=False) for each in (self.grades, shown) if len(each)
        ]
        return "\n".join([*tables, *self.sentences()])

    def _repr_html_(self) -> str:
        figures = {name: data_address(as_png(each)) for name, each in self.figures().items()}
        return render("evaluation.html", Results({}), evaluation=self, figures=figures)

    def save(self, folder: str | Path) -> None:
        """Write the files of `deepreap evaluate`, in place of any earlier ones."""
        with replacing_outputs(Path(folder).expanduser()) as scratch:
            self.write(scratch)

    def write(self, folder: Path) -> None:
        write_table(self.predictions, folder / "predictions.csv")
        save_table(self.measures, folder / "measures.csv")
        if len(self.grades):
            save_table(self.grades, folder / "grades.csv")
            save_table(self.confusion, folder / "confusion.csv")
        for name, drawing in self.figures().items():
            save_figure(drawing, folder / f"{name}.png")
        write_json(self.summary, folder / "summary.json")
        if self.in_training is not None:
            write_table(pd.DataFrame({"image": self.in_training}), folder / "in_training.csv")
        if self.measures_unseen is not None:
            save_table(self.measures_unseen, folder / "measures_unseen.csv")
