"""The study's report."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from deepreap.cohort.targets import Targets
from deepreap.models.learners import plan_learner
from deepreap.report import findings, provenance
from deepreap.report.clinical_section import ClinicalSection
from deepreap.report.published import NO_CLAIMS, PUBLISHED
from deepreap.report.rendering import render
from deepreap.report.results import Results
from deepreap.settings import DEMO, Settings


def _comparison(scores: Sequence[dict[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame(scores, columns=["backbone", "learning_rate", "validation_f2"])
    return table.assign(
        learning_rate=table.learning_rate.map("{:g}".format),
        validation_f2=table.validation_f2.astype(float),
        note=["not run: no weights" if pd.isna(f2) else "" for f2 in table.validation_f2],
    )


def image_section(
    results: Results,
    settings: Settings,
    splits: Sequence[str],
    validations: Sequence[str],
    compared: Sequence[dict[str, Any]],
) -> dict[str, Any]:
    """What the report says of the image study. `compared` holds other networks' validation scores."""
    by_split = {split: findings.SplitResults(results, split) for split in splits}
    data, counts = results.record("checked"), results.record("counts")
    comparison, plan, claims = _comparison(compared), plan_learner(settings), NO_CLAIMS
    if data["is_vietai"]:
        tolerance = settings.sweep.tolerance
        claims = findings.image_claims(by_split, counts["combinations"], comparison, tolerance)
    targets = Targets.from_records(counts["targets"])
    return {
        "data": data,
        "about": results.record("about"),
        "targets": targets,
        "saved": ClinicalSection(results, "test_", targets, settings.report),
        "held_out": {
            design: ClinicalSection(results, f"{design}_", targets, settings.report)
            for design in validations
        },
        "is_demo": settings.images == DEMO,
        "counts": counts,
        "splits": by_split,
        "comparison": comparison,
        "backbone": results.record("weights")["backbone"] if plan.is_pretrained else plan.backbone,
        "weights_sha256": results.record("weights")["sha256"]
        if plan.is_pretrained
        else "random weights",
        "findings": findings.image_findings(by_split, counts, settings),
        "claims": claims,
    }


def table_section(results: Results) -> dict[str, Any]:
    summary = results.table("table_summary").itertuples(index=False)
    found = {name: (value, low, high) for name, value, low, high in summary}
    return {
        "data": results.record("table_about"),
        "findings": findings.table_findings(found),
        "claims": results.table("table_claims"),
    }


def report_page(
    results: Results,
    settings: Settings,
    images: dict[str, Any] | None,
    table: dict[str, Any] | None,
    timings: Path,
) -> str:
    return render(
        "report.html",
        results,
        settings.report.readable,
        in_notebook=False,
        images=images,
        table=table,
        config=settings,
        published=PUBLISHED,
        config_text=provenance.shareable_config(settings.model_dump()),
        versions=provenance.versions(),
        run_times=provenance.run_times(timings),
    )
