"""A model's results on a labelled cohort, for a notebook, a terminal or a folder."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from deepreap.cohort.cohort import Cohort
from deepreap.cohort.identifying import patients_and_eyes
from deepreap.evaluation.assessment import UNKNOWN_OVERLAP, in_model_terms, seen_in_training
from deepreap.evaluation.clinical import clinical_table
from deepreap.evaluation.grades import with_cuts, yes_or_no
from deepreap.io.files import write_json, write_table
from deepreap.metrics import micro_f2
from deepreap.models.classifier import Classifier
from deepreap.models.referral import RESEARCH_ONLY
from deepreap.models.screening import Screening
from deepreap.report.clinical_results import clinical_figures, clinical_tables, scored_rows
from deepreap.report.clinical_section import ClinicalSection
from deepreap.report.flow import flow_diagram, flow_table
from deepreap.report.participants import participant_table
from deepreap.report.publication import Publication
from deepreap.report.results import Results
from deepreap.report.tables import for_a_terminal


class Evaluation(Publication):
    """`measures` has a row for each label. It prints as text, and a notebook also shows plots.

    Each table of `deepreap evaluate` is an attribute under its file's name. `scored` holds the
    predictions that have a `truth`, before the quality gate.
    """

    template = "evaluation.html"

    def __init__(
        self,
        model: Classifier,
        cohort: Cohort,
        rename: Mapping[str, str],
        counts: Mapping[str, Any] | None = None,
    ) -> None:
        """`counts` are from the check of the cohort's files, where those are known."""
        self.settings, self._about = model.settings, model.about()
        self._cohort = known = in_model_terms(cohort, model.targets, rename)
        self._unscored = [name for name in model.targets.names if name not in known.targets.names]
        report, seed, scored = self.settings.report, self.settings.seed, model.score(known)

        self._screening = screening = Screening.of(model, scored, known.photographs, {})
        self.predictions, self.images = screening.predictions, screening.images
        self.eyes, self.patients = screening.eyes, screening.patients

        self.scored = scored_rows(scored.predictions, known)
        self._tables = tables = clinical_tables(
            scored.predictions, known, report, seed, scored.quality, self._about
        )
        self.measures, self.measures_by_eye = tables["measures"], tables["measures_by_eye"]
        self.grades, self.confusion = tables["grades"], tables["confusion"]
        self.decisions, self.referral = tables["decisions"], tables["referral"]
        self.skill, self.subgroups = tables["skill"], tables["subgroups"]

        # The images that show an eye from training. None if the model can't tell.
        self.in_training = seen_in_training(model, known)
        self.measures_unseen = self._measures_of_unseen_patients()
        self.summary = {
            "images": len(known),
            "patients": patients_and_eyes(known.photographs).patient.nunique(),
            "unfamiliar": len(scored.flagged),
            "micro_f2": micro_f2(*(self.scored[[n]].to_numpy() for n in ("truth", "predicted"))),
            "in_training": None if self.in_training is None else len(self.in_training),
        }
        unchecked = {
            "files": len(cohort),
            "excluded": {},
            "named_without_file": 0,
            "passed_over": 0,
        }
        self.summary |= {key: (counts or unchecked)[key] for key in unchecked}
        without_label = Counter({"without a label that the model knows": len(cohort) - len(known)})
        self.summary["excluded"] = Counter(self.summary["excluded"]) + without_label

    def _measures_of_unseen_patients(self) -> pd.DataFrame | None:
        """None unless there are patients of both kinds."""
        seen = self._cohort.photographs.group[self.in_training or []]
        unseen = self.scored[~self.scored.group.isin(seen)]
        if not 0 < len(unseen) < len(self.scored):
            return None
        rows = with_cuts(unseen, self._cohort.targets)
        return clinical_table(rows, self.settings.report, self.settings.seed)

    def tables(self) -> dict[str, pd.DataFrame]:
        images, people = self._cohort.photographs.index, patients_and_eyes(self._cohort.photographs)
        split = pd.DataFrame({"image": images, "part": "test"})
        readable = self.settings.report.readable
        tables = self._tables | {
            "participants": participant_table(self._cohort, {"evaluated": images}, readable),
            "flow": flow_table(self.summary, split, people.patient),
        }
        if self.measures_unseen is not None:
            tables["measures_unseen"] = self.measures_unseen
        return tables

    def figures(self) -> dict[str, Figure]:
        rows = yes_or_no(self.scored, self._cohort.targets)
        figures = clinical_figures(rows, self._cohort, self.settings.report)
        return figures | {"flow_diagram": flow_diagram(self.tables()["flow"])}

    def _section(self, results: Results) -> ClinicalSection:
        return ClinicalSection(results, "", self._cohort.targets, self.settings.report)

    def context(self, results: Results) -> dict[str, Any]:
        return {
            "evaluation": self,
            "section": self._section(results),
            "about": self._about,
            "unscored": self._unscored,
            "knows_patients": self._cohort.photographs.patient.notna().any(),
        }

    def overlap(self) -> str:
        """Whether these eyes were in training."""
        if self.in_training is None:
            return UNKNOWN_OVERLAP
        said = f"{len(self.in_training)} of {self.summary['images']} images show an eye that was in training."
        return said + " They flatter these scores." * bool(self.in_training)

    def sentences(self) -> list[str]:
        section = self._section(Results(self._tables))
        said = [section.verdict(), *section.sentences(), self.overlap()]
        if self.measures_unseen is not None:
            said.append("`measures_unseen` leaves their patients out.")
        return said

    def __repr__(self) -> str:
        shown = self.measures.filter(regex="^(label|positives|auroc|sensitivity|specificity)")
        tables = [
            for_a_terminal(table, self.settings.report.readable)
            for table in (self.grades, shown)
            if len(table)
        ]
        return "\n".join([*tables, *self.sentences(), RESEARCH_ONLY])

    def write(self, folder: Path) -> None:
        super().write(folder)
        self._screening.write(folder)
        write_json(self.summary, folder / "summary.json")
        if self.in_training is not None:
            write_table(pd.DataFrame({"image": self.in_training}), folder / "in_training.csv")
