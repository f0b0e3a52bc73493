TEMPLATES = sorted((ROOT / "src/deepreap/report/templates").iterdir())
PUBLISHED = ROOT / "src/deepreap/report/published.yaml"


rule describe_images:
    """Who is in the study, and what colour and framing alone give away."""
    input:
        photographs=f"{WORK}/photographs.csv",
        labels=f"{WORK}/labels.csv",
        data=f"{WORK}/data.json",
        groups=f"{IMAGES}/groups.csv",
        eyes=f"{WORK}/eyes.csv",
        pictures=f"{WORK}/pictures.npy",
        splits=expand(f"{IMAGES}/{{split}}/split.csv", split=SPLITS),
        code=library("report/describe_images"),
    output:
        **manuscript(
            "The images",
            IMAGES,
            flow="flow.csv",
            parts="parts.csv",
            label_counts="label_counts.csv",
            combinations="combinations.csv",
            thumbnails="thumbnails.csv",
        ),
        counts=f"{WORK}/counts.json",
    log:
        log_file("describe_images"),
    benchmark:
        timing("describe_images")
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **needs(2000),
    params:
        splits=SPLITS,
    script:
        "../scripts/report/describe_images.py"


rule score_split:
    """One split's Table I, sweep curve and Figures 2 and 3."""
    input:
        **dict(rules.spread_labels.output),
        predictions=f"{IMAGES}/{{split}}/test_predictions.csv",
        controls=[rules.select_images.output.controls] if SIZES else [],
        sets=f"{IMAGES}/{{split}}/training_sets.csv",
        train=f"{WORK}/{{split}}/train.csv",
        test=f"{WORK}/{{split}}/test.csv",
        groups=f"{IMAGES}/groups.csv",
        data=f"{WORK}/data.json",
        sweep=f"{WORK}/{{split}}/sweep.csv",
        additions=f"{WORK}/{{split}}/additions.csv",
        published=PUBLISHED,
        code=library("report/score_split"),
    output:
        **manuscript(
            "Deep-ReAP, {split} split",
            f"{IMAGES}/{{split}}",
            table1="table1.csv",
            gains="gains.csv",
            labels_read="labels_read.csv",
            labels_curve="labels_curve.png",
            sweep="sweep.csv",
            sweep_curve="sweep.png",
            under_fit="under_fit.csv",
            additions="additions.csv",
            figure2="figure2.png",
            figure3="figure3.png",
        ),
        resampled=f"{WORK}/{{split}}/resampled_f2.npy",
    log:
        log_file("score_split/{split}"),
    benchmark:
        timing("score_split/{split}")
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **needs(2000),
    params:
        least_cases=config["report"]["least_cases"],
        tolerance=config["sweep"]["tolerance"],
        seed=SEED,
    script:
        "../scripts/report/score_split.py"


rule score_clinically:
    """Clinical measures, calibration and subgroups, on the test part or on held-out parts."""
    input:
        predictions=lambda wildcards: (
            f"{WORK}/{HEADLINE}/predictions/{FULL}.csv"
            if wildcards.design == "test"
            else f"{IMAGES}/{wildcards.design}_predictions.csv"
        ),
        labels=f"{WORK}/labels.csv",
        groups=f"{IMAGES}/groups.csv",
        photographs=f"{WORK}/photographs.csv",
        subgroups=f"{WORK}/subgroups.csv",
        code=library("report/score_clinically"),
    output:
        **manuscript(
            "Clinical measures, {design}",
            f"{IMAGES}/clinical/{{design}}",
            measures="measures.csv",
            subgroups="subgroups.csv",
            curves="curves.png",
            calibration="calibration.png",
        ),
    log:
        log_file("score_clinically/{design}"),
    benchmark:
        timing("score_clinically/{design}")
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **needs(2000),
    params:
        settings=config["report"],
        seed=SEED,
    script:
        "../scripts/report/score_clinically.py"


rule table_results:
    """Gather the outer folds into the Debrecen paper's tables and figures."""
    input:
        predictions=expand(rules.table_fold.output.predictions, fold=FOLDS),
        found=expand(rules.table_fold.output.found, fold=FOLDS),
        final=f"{TABLE}/work/final.json",
        data=f"{TABLE}/work/data.npz",
        about=f"{TABLE}/work/data.json",
        published=PUBLISHED,
        code=library("report/table_results"),
    output:
        **manuscript(
            "Table study",
            TABLE,
            fold_scores="fold_scores.csv",
            summary="summary.csv",
            table1="table1.csv",
            table2="table2.csv",
            confusion="confusion.csv",
            figure2="figure2.png",
            pruning="pruning.png",
            figure5="figure5.png",
            figure7="figure7.png",
            fitness="fitness.png",
        ),
        predictions=f"{TABLE}/predictions.csv",
    log:
        log_file("table_results"),
    benchmark:
        timing("table_results")
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **needs(),
    script:
        "../scripts/report/table_results.py"


rule write_patient_page:
    """The page for photographs, heat maps and lists of images."""
    input:
        figures=rules.draw_heat_maps.output,
        lists=[f"{IMAGES}/label_next.csv", f"{IMAGES}/suspect_labels.csv"],
        templates=TEMPLATES,
        code=library("report/write_patient_page"),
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
    script:
        "../scripts/report/write_patient_page.py"


IMAGE_AGGREGATES = [
    *rules.describe_images.output,
    *expand(rules.score_split.output, split=SPLITS),
    *expand(rules.score_clinically.output, design=["test", *VALIDATIONS]),
    *(f"{WORK}/comparison/{name}.json" for name in COMPARED),
]
IMAGE_RESULTS = [*IMAGE_AGGREGATES, *rules.save_model.output, *rules.write_patient_page.output]
TABLE_RESULTS = [*rules.table_results.output, f"{TABLE}/model"]


rule write_report:
    """One self-contained page of aggregates."""
    input:
        images=IMAGE_AGGREGATES if "images" in STUDIES else [],
        table=rules.table_results.output if "table" in STUDIES else [],
        templates=TEMPLATES,
        published=PUBLISHED,
        code=library("report/write_report"),
    output:
        page=f"{OUT}/report.html",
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
        config=dict(config),
        plan={
            "studies": STUDIES,
            "splits": SPLITS,
            "validations": VALIDATIONS,
            "compared": COMPARED,
        },
    script:
        "../scripts/report/write_report.py"
