"""Fill the pages' templates. Jinja escapes every name that came from a user's file."""

import base64
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from deepreap.io.files import read_json, read_table
from deepreap.report import findings, provenance, table_scores
from deepreap.report.published import PUBLISHED
from deepreap.report.style import for_reading, save_table

TEMPLATES = Path(__file__).parent / "templates"


def render(template: str, outdir: Path, **context: Any) -> str:
    def embedded(png: str) -> str:
        return "data:image/png;base64," + base64.b64encode((outdir / png).read_bytes()).decode()

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.globals |= {
        "embedded": embedded,
        "for_reading": for_reading,
        "read": lambda csv: read_table(outdir / csv),
    }
    return environment.get_template(template).render(context)


def _image_context(
    outdir: Path, config: Mapping[str, Any], plan: Mapping[str, Any]
) -> dict[str, Any]:
    images = outdir / "images"
    splits = {split: findings.SplitResults(images, split) for split in plan["splits"]}
    data, counts = read_json(images / "work/data.json"), read_json(images / "work/counts.json")
    scored = [read_json(images / f"work/comparison/{name}.json") for name in plan["compared"]]
    comparison = pd.DataFrame(
        scored, columns=["backbone", "learning_rate", "validation_f2"]
    ).astype({"validation_f2": float})
    comparison["learning_rate"] = comparison.learning_rate.map("{:g}".format)
    noted = comparison.assign(
        note=["not run: no weights" if pd.isna(f2) else "" for f2 in comparison.validation_f2]
    )
    if scored:
        save_table(noted, images / "comparison.csv")
    backbone = config[config["learner"]]["backbone"]
    weights = images / f"work/weights/{backbone}.json"
    return {
        "data": data,
        "counts": counts,
        "splits": splits,
        "validations": plan["validations"],
        "comparison": noted,
        "backbone": backbone,
        "weights_sha256": read_json(weights)["sha256"] if weights.exists() else "random weights",
        "findings": findings.image_findings(splits, counts, config),
        "claims": findings.image_claims(
            splits, counts["combinations"], comparison, config["sweep"]["tolerance"]
        )
        if data["is_vietai"]
        else None,
    }


def _table_context(outdir: Path) -> dict[str, Any]:
    about = read_json(outdir / "table/work/data.json")
    summary = read_table(outdir / "table/summary.csv")
    found = {name: (value, low, high) for name, value, low, high in summary.itertuples(index=False)}
    claims = table_scores.claims(found) if about["is_debrecen"] else None
    return {"data": about, "findings": findings.table_findings(found), "claims": claims}


def write_report(
    outdir: Path, config: Mapping[str, Any], plan: Mapping[str, Any], path: Path
) -> None:
    images = _image_context(outdir, config, plan) if "images" in plan["studies"] else None
    table = _table_context(outdir) if "table" in plan["studies"] else None
    for folder, study in (("images", images), ("table", table)):
        if study and study["claims"] is not None:
            save_table(study["claims"], outdir / folder / "claims.csv")
    page = render(
        "report.html",
        outdir,
        images=images,
        table=table,
        config=config,
        published=PUBLISHED,
        config_text=provenance.shareable_config(config),
        versions=provenance.versions(),
        run_times=provenance.run_times(outdir / "timings"),
    )
    path.write_text(page, encoding="utf-8")
