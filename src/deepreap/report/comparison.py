"""Two models' predictions on one cohort, side by side: for `compare` and for `adapt`."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from deepreap.cohort.cohort import Cohort
from deepreap.evaluation.assessment import UNKNOWN_OVERLAP, common_targets, seen_in_training
from deepreap.evaluation.differences import (
    ALL_LABELS,
    NOT_SHOWN,
    REFERRAL,
    Contender,
    difference_table,
)
from deepreap.evaluation.grades import yes_or_no
from deepreap.evaluation.skill import skill_table
from deepreap.models.classifier import Classifier
from deepreap.models.referral import RESEARCH_ONLY
from deepreap.report.clinical_figures import CLINICAL_FIGURES, difference_plot
from deepreap.report.clinical_results import scored_rows, series_rows
from deepreap.report.participants import participant_table
from deepreap.report.publication import Publication
from deepreap.report.results import Results
from deepreap.report.style import Palette
from deepreap.report.tables import for_a_terminal
from deepreap.report.wording import estimate, with_interval
from deepreap.settings import Settings


class Comparison(Publication):
    """`differences` has a row for each label and measure: the second model's value less the first's.

    `predictions` has two tables, before the quality gate, under names that fit "the ... model".
    `cohort` has their targets. `method` says how the predictions were made, and `warnings` stand
    above the results. With each model's table of quality, retakes count as referrals.
    """

    template = "comparison.html"

    def __init__(
        self,
        predictions: Mapping[str, pd.DataFrame],
        cohort: Cohort,
        settings: Settings,
        title: str = "Comparison of two models",
        method: str = "",
        warnings: Sequence[str] = (),
        qualities: Mapping[str, pd.DataFrame] | None = None,
    ) -> None:
        self.settings, self.title, self.method, self.warnings = settings, title, method, warnings
        self.names, self.has_gate = list(predictions), bool(qualities)
        images = cohort.labelled.index
        for table in predictions.values():
            images = images[images.isin(table.image)]
        self._cohort = cohort = cohort.subset(images)
        self.predictions = {name: own[own.image.isin(images)] for name, own in predictions.items()}
        first, second = (
            Contender(own, (qualities or {}).get(name)) for name, own in self.predictions.items()
        )
        self.differences = difference_table(first, second, cohort, settings.seed)
        skills = {
            name: skill_table(yes_or_no(scored_rows(own, cohort), cohort.targets), settings.seed)
            for name, own in self.predictions.items()
        }
        self.skill = pd.concat(skills, names=["model"]).reset_index("model").reset_index(drop=True)

    @property
    def verdict(self) -> str:
        """The second model's mean AUROC is "better" or "worse", or a difference is "not shown"."""
        return self.differences.verdict.iloc[0]

    def sentences(self) -> list[str]:
        (first, second), overall = self.names, self.differences.iloc[0]
        if pd.isna(overall.difference):
            return [
                "The models can't be compared: no label has images both with it and without it."
            ]

        def beside(row: pd.Series) -> str:
            difference = with_interval(estimate(row, "difference"), "+")
            return f"{row['second']:.3f} against {row['first']:.3f}, a difference of {difference}"

        judged = "not shown to differ from" if self.verdict == NOT_SHOWN else f"{self.verdict} than"
        said = [
            f"On these {len(self._cohort):,} images, the {second} model is {judged} the {first} one. "
            f"Its mean AUROC is {beside(overall)}. Chance gives 0.5."
        ]
        said += [
            f"The {name} model shows no skill: there is no evidence that it does better than one "
            "that ignores the picture."
            for name in self.skill.model[~self.skill.shows_skill]
        ]
        for _, row in self.differences.dropna(subset="difference").iterrows():
            if row.measure == "kappa":
                said.append(
                    f"For {self.settings.report.readable(row.label)}, kappa is {beside(row)}."
                )
            elif row.label == REFERRAL:
                said.append(f"For referring a patient, {row.measure} is {beside(row)}.")
        return said

    def tables(self) -> dict[str, pd.DataFrame]:
        parts, readable = (
            {"compared": self._cohort.photographs.index},
            self.settings.report.readable,
        )
        return {
            "differences": self.differences,
            "skill": self.skill,
            "participants": participant_table(self._cohort, parts, readable),
        }

    def figures(self) -> dict[str, Figure]:
        rows = series_rows(self.predictions, self._cohort)
        palette = Palette(self._cohort.targets.labels, self.settings.report.readable)
        figures = {name: draw(rows, palette) for name, draw in CLINICAL_FIGURES.items()}
        return figures | {"difference_plot": difference_plot(self.differences, self.names, palette)}

    def _named(self) -> pd.DataFrame:
        known = self.differences.dropna(subset="difference")
        return known.rename(columns=dict(zip(("first", "second"), self.names, strict=True)))

    def context(self, results: Results) -> dict[str, Any]:
        named = self._named()
        is_overall = named.label.isin([ALL_LABELS, REFERRAL])
        is_overall |= named.measure.isin(["kappa", "accuracy", "macro_auroc"])
        return {
            "comparison": self,
            "knows_patients": self._cohort.photographs.patient.notna().any(),
            "overall": named[is_overall],
            "by_label": named[~is_overall],
        }

    def __repr__(self) -> str:
        shown = self._named().query("measure in ['mean_auroc', 'kappa', 'auroc']")
        table = for_a_terminal(shown, self.settings.report.readable)
        return "\n".join([table, *self.warnings, *self.sentences(), RESEARCH_ONLY])


def compare_models(
    first: Classifier, second: Classifier, cohort: Cohort, rename: Mapping[str, str]
) -> Comparison:
    cohort, in_first_terms = common_targets(first.targets, second.targets, cohort, rename)
    predictions, qualities, warnings, methods = {}, {}, [], []
    for name, model in {"first": first, "second": second}.items():
        scored, about = model.score(cohort), model.about()
        predictions[name], qualities[name] = scored.predictions, scored.quality
        if seen := seen_in_training(model, cohort):
            warnings.append(
                f"{len(seen)} of {len(cohort)} images show an eye that the {name} model was trained "
                "on, which flatters it."
            )
        methods.append(f"The {name} model was trained on {about['training_images']:,} images.")
        methods += [about["method"], UNKNOWN_OVERLAP * (seen is None)]
    labels = predictions["second"].label.map(in_first_terms)
    predictions["second"] = predictions["second"].assign(label=labels).dropna(subset="label")
    method = " ".join(["Both saved models were applied as they are.", *filter(None, methods)])
    return Comparison(
        predictions, cohort, first.settings, method=method, warnings=warnings, qualities=qualities
    )
