TEMPLATES = sorted((ROOT / "src/deepreap/report/templates").iterdir())


IMAGE_PAGE = by_name(rules.describe_images.output)
IMAGE_PAGE |= {"checked": f"{WORK}/checked/counts.json", "weights": WEIGHTS, "compared": COMPARED}
IMAGE_PAGE["agreement"] = rules.measure_agreement.output.agreement
IMAGE_PAGE["about"] = rules.save_model.output.about
IMAGE_PAGE["quality"] = rules.save_model.output.test_quality
for split in SPLITS:
    IMAGE_PAGE |= by_name(rules.score_split.output, f"{split}_", split=split)
    IMAGE_PAGE[f"{split}_spreading"] = f"{WORK}/{split}/spreading.json"
    IMAGE_PAGE[f"{split}_pll_curves"] = f"{IMAGES}/{split}/pll_curves.csv"
for design in ["test", *VALIDATIONS]:
    IMAGE_PAGE |= by_name(rules.score_clinically.output, f"{design}_", design=design)
TABLE_PAGE = by_name(rules.table_results.output, "table_") | {
    "table_about": f"{TABLE}/work/data.json"
}
# Tables that only the report's own job makes.
SUMMARIES = {"claims": "claims.csv"} if IN_VIETAI_LAYOUT else {}
SUMMARIES |= {"comparison": "comparison.csv"} if COMPARED else {}

# The results that only some settings make, as patterns under the output folder.
UNPLANNED = []
for split in {"grouped", "random"} - set(SPLITS):
    UNPLANNED += [f"images/{split}", f"timings/*/{split}*"]
for design in sorted({"by_site", "cross_validation"} - set(VALIDATIONS)):
    UNPLANNED += [
        f"images/clinical/{design}",
        f"images/{design}_predictions.csv",
        f"timings/*/{design}*",
    ]
UNPLANNED += [] if IN_VIETAI_LAYOUT else ["images/submission.csv", "images/claims.*"]
UNPLANNED += [] if COMPARED else ["images/comparison.*", "timings/compare_network"]
IMAGE_PAGE["after"] = f"{WORK}/removed.txt"


rule remove_old_results:
    """Remove what an earlier run made and these settings do not, such as held-out sites."""
    input:
        checked=f"{WORK}/checked/counts.json",
    output:
        note=f"{WORK}/removed.txt",
    log:
        log_file("remove_old_results"),
    benchmark:
        timing("remove_old_results")
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **needs(),
    params:
        **rests_on("report/remove_old_results"),
        outdir=subpath(output.note, ancestor=3),
        unplanned=UNPLANNED,
    script:
        "../scripts/report/remove_old_results.py"


rule write_patient_page:
    """The page for photographs, heat maps and lists of images."""
    input:
        **by_name(rules.draw_heat_maps.output),
        label_next=f"{IMAGES}/label_next.csv",
        suspect_labels=f"{IMAGES}/suspect_labels.csv",
        predictions=rules.save_model.output.test_predictions,
        cohort=COHORT,
    output:
        page=f"{IMAGES}/patient_data/patients.html",
    log:
        log_file("write_patient_page"),
    benchmark:
        timing("write_patient_page")
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **needs(),
    params:
        **rests_on("report/write_patient_page", "report.names", also=TEMPLATES),
    script:
        "../scripts/report/write_patient_page.py"


rule write_report:
    """One self-contained page of aggregates, and the same as a Word file."""
    input:
        **IMAGE_PAGE if "images" in STUDIES else {},
        **TABLE_PAGE if "table" in STUDIES else {},
    output:
        **manuscript("The images", IMAGES, **SUMMARIES) if "images" in STUDIES else {},
        page=f"{OUT}/report.html",
        word=f"{OUT}/report.docx",
    log:
        log_file("write_report"),
    benchmark:
        timing("write_report")
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **needs(),
    params:
        **rests_on("report/write_report", *Settings.model_fields, also=[PUBLISHED, *TEMPLATES]),
        studies=STUDIES,
        splits=SPLITS,
        validations=VALIDATIONS,
        timings=f"{OUT}/timings",
    script:
        "../scripts/report/write_report.py"


IMAGE_RESULTS = [*IMAGE_PAGE.values(), *rules.save_model.output, *rules.write_patient_page.output]
IMAGE_RESULTS += rules.decide_referrals.output
TABLE_RESULTS = [*rules.table_results.output, f"{TABLE}/model"]
