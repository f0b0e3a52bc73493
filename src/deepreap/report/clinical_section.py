"""What a page says and shows of one set of clinical results."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import fisher_exact

from deepreap.cohort.targets import Finding, Grade, Targets
from deepreap.evaluation.referrals import AS_REFERRED
from deepreap.evaluation.skill import SIGNIFICANCE
from deepreap.evaluation.subgroups import main_labels
from deepreap.models.referral import NO_REFERRAL, REFER, RETAKE
from deepreap.report.results import Results
from deepreap.report.wording import estimate, in_a_list, p_value_clause, percent, with_interval
from deepreap.settings.report import Report

# That of a 95% interval's lower end.
_ONE_SIDED_LEVEL = 0.025


@dataclass
class ClinicalSection:
    """`results` holds the tables and figures of `clinical_results`, each name after `prefix`."""

    results: Results
    prefix: str
    targets: Targets
    settings: Report

    def table(self, name: str, *columns: str) -> pd.DataFrame:
        """`columns` come with their intervals and with chance, after the site if there are sites.

        `too_few_cases` becomes a dagger beside the positives.
        """
        table = self.results.table(self.prefix + name).copy()
        if name.startswith("measures"):
            # A grade is shown by its cuts, and its single values in the confusion matrix.
            values = [label for t in self.targets if isinstance(t, Grade) for label in t.labels]
            table = table[~table.label.isin(values)]
        if "too_few_cases" in columns and len(table):
            marks = table.pop("too_few_cases").map({True: "†", False: ""})
            table = table.assign(positives=table.positives.astype(str) + marks)
        wanted = [
            name + ending
            for name in ("site", *columns)
            for ending in ("", "_low", "_high", "_chance")
        ]
        return table[[name for name in wanted if name in table]] if columns else table

    def referral(self, name: str, *columns: str) -> pd.DataFrame:
        """Of `decisions` or `referral`, without the eyes where those are just the images again."""
        counts = (
            self.table("decisions").groupby("by")[[REFER, RETAKE, NO_REFERRAL]].sum().sum(axis=1)
        )
        table = self.table(name, *columns)
        if "retakes" in table:
            table = table[(table.by == "patient") | (table.retakes == AS_REFERRED)]
            table = table if table.retakes.nunique() > 1 else table.drop(columns="retakes")
        return table[table.by != "image"] if counts.get("eye") == counts.get("image") else table

    def confusion_matrices(self) -> dict[str, pd.DataFrame]:
        matrices = {}
        for target, own in self.table("confusion").groupby("target", sort=False):
            values = own.called.unique()
            matrix = own.pivot(index="true", columns="called", values="cases").loc[values, values]
            matrices[target] = matrix.add_prefix("predicted ").rename_axis("labelled").reset_index()
        return matrices

    def _names(self, labels: pd.Series | list[str]) -> str:
        return in_a_list([self.settings.readable(label) for label in labels])

    def grounds_to_refer(self) -> str:
        """The calls that refer, for a sentence."""
        is_referable = dict(zip(self.targets.labels, self.targets.referable(), strict=True))
        called = [label for label in main_labels(self.targets) if is_referable.get(label, True)]
        healthy = [
            t.name for t in self.targets if isinstance(t, Finding) and not is_referable[t.name]
        ]
        grounds = [self.settings.readable(label) for label in called]
        return in_a_list(grounds + [f"not {self.settings.readable(n)}" for n in healthy], "or")

    @property
    def shows_skill(self) -> bool:
        return bool(self.table("skill").shows_skill.any())

    def verdict(self) -> str:
        """Whether the model beats one that ignores the picture. Of a single model only."""
        row = self.table("skill").iloc[0]
        if not row.labels:
            return (
                "These images can't show whether the model has any skill: no label has images both "
                "with it and without it."
            )
        noun = "cuts" if all(isinstance(each, Grade) for each in self.targets) else "labels"
        measure = f"mean AUROC over {row.labels} {noun}" if row.labels > 1 else "AUROC"
        evidence = (
            f"Its {measure} is {with_interval(estimate(row, 'mean_auroc'))}, against 0.5 by chance "
            f"({p_value_clause(row.p_value)}"
        )
        if row.shows_skill:
            return f"The model does better than one that ignores the picture. {evidence})."
        return (
            f"The model shows no skill on these {row.images:,} images: there is no evidence that it "
            f"does better than one that ignores the picture. {evidence}; evidence of skill needs p "
            f"< {SIGNIFICANCE}). Do not rely on its calls. Check that the labels belong to their "
            "images; if they do, more labelled patients are needed."
        )

    def _referral_sentences(self) -> list[str]:
        rows = self.table("referral").query("by == 'patient' and retakes == @AS_REFERRED")
        if rows.empty or not 0 < (row := rows.iloc[0]).positives < row.cases:
            return []
        ill, well = (own for _, own in self.table("decisions").query("by == 'patient'").iterrows())
        counts = np.array([[row.tp, row.fn], [row.fp, row.tn]], int)
        beats_chance = (
            self.shows_skill and fisher_exact(counts, "greater").pvalue < _ONE_SIDED_LEVEL
        )
        retakes = ill[RETAKE] + well[RETAKE]
        counted = (
            f"The remaining {retakes:,} must be photographed again. With those counted as referred, "
            if retakes
            else ""
        )
        return [
            f"Of {row.cases:,} patients, {row.positives:,} are referable by their labels. The model "
            f"refers {ill[REFER]:,} of them and clears {ill[NO_REFERRAL]:,}; of the other "
            f"{row.cases - row.positives:,} it refers {well[REFER]:,} and clears "
            f"{well[NO_REFERRAL]:,}. {counted or 'None needs a retake. So '}sensitivity is "
            f"{percent(estimate(row, 'sensitivity'))} and specificity "
            f"{percent(estimate(row, 'specificity'))}. Referring as many at random would give "
            f"{row.sensitivity_chance:.0%} and {row.specificity_chance:.0%}."
            + ("" if beats_chance else " Its referrals are not shown to be better than that.")
        ]

    def _grade_sentences(self) -> list[str]:
        kappas = {t.name: "quadratic " * isinstance(t, Grade) + "kappa" for t in self.targets}
        return [
            f"For {self.settings.readable(target)}, {kappas[target]} against the labels is "
            + in_a_list(
                [f"{with_interval(estimate(r, 'kappa'))} by {r.by}" for _, r in own.iterrows()]
            )
            + ". Chance gives 0."
            for target, own in self.table("grades").groupby("target", sort=False)
        ]

    def _label_sentences(self) -> list[str]:
        measures = self.table("measures")
        judged = measures[~measures.too_few_cases]
        is_shown = (judged.auroc_low > 0.5) & self.shows_skill
        aurocs = [
            f"{with_interval(estimate(row, 'auroc'))} for {self.settings.readable(row.label)}"
            for _, row in judged[is_shown & judged.label.isin(main_labels(self.targets))].iterrows()
        ]
        sentences = {
            "By image, the AUROC is {}.": in_a_list(aurocs),
            "The AUROC is not shown to beat chance for {}.": self._names(judged.label[~is_shown]),
            "There are too few cases to judge {}: under "
            f"{self.settings.least_cases} patients have the label, or lack it.": self._names(
                measures.label[measures.too_few_cases]
            ),
        }
        return [sentence.format(names) for sentence, names in sentences.items() if names]

    def sentences(self) -> list[str]:
        """What follows the verdict."""
        return self._referral_sentences() + self._grade_sentences() + self._label_sentences()

    def held_out_sentence(self) -> str:
        """Of each site, or of the folds."""
        skill = self.table("skill").dropna(subset="mean_auroc")
        said = [
            with_interval(estimate(row, "mean_auroc"))
            + (f" at {row.site}" if "site" in row else "")
            + ("" if row.shows_skill else " (no evidence of skill)")
            for _, row in skill.iterrows()
        ]
        design = "With each site held out in turn" if "site" in skill else "In cross-validation"
        return f"{design}, the mean AUROC is {in_a_list(said)}." if said else ""
