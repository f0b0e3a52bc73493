rule rank_unlabelled:
    """Rank the unlabelled images by what their labels would teach."""
    input:
        cohort=CATALOGUE,
        inputs=FEATURES,
        train=f"{WORK}/{HEADLINE}/train.csv",
        unlabelled=f"{WORK}/{HEADLINE}/unlabelled.csv",
    output:
        ranking=f"{IMAGES}/label_next.csv",
    log:
        log_file("rank_unlabelled"),
    benchmark:
        timing("rank_unlabelled")
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **needs(2000),
    params:
        **rests_on("labelling/rank_unlabelled", *HEAD_SETTINGS, "labelling.listed"),
    script:
        "../scripts/labelling/rank_unlabelled.py"


rule find_suspect_labels:
    """Rank the training labels that are probably wrong."""
    input:
        cohort=CATALOGUE,
        inputs=FEATURES,
        train=f"{WORK}/{HEADLINE}/train.csv",
        split=f"{IMAGES}/{HEADLINE}/split.csv",
    output:
        suspects=f"{IMAGES}/suspect_labels.csv",
    log:
        log_file("find_suspect_labels"),
    benchmark:
        timing("find_suspect_labels")
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **needs(2000),
    params:
        **rests_on("labelling/find_suspect_labels", *HEAD_SETTINGS),
    script:
        "../scripts/labelling/find_suspect_labels.py"


rule export_batch:
    """Copy a batch for the grader. The batch is no output, so that Snakemake never deletes it."""
    input:
        cohort=CATALOGUE,
        parts=f"{WORK}/{HEADLINE}/parts.csv",
        ranking=lambda wildcards: (
            f"{IMAGES}/label_next.csv" if wildcards.purpose == "label_plan" else []
        ),
    output:
        note=f"{IMAGES}/{{purpose}}.txt",
    log:
        log_file("export_batch/{purpose}"),
    benchmark:
        timing("export_batch/{purpose}")
    wildcard_constraints:
        purpose="label_plan|test_batch",
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **needs(),
    params:
        **rests_on("labelling/export_batch", "labelling.batch_size", "test_fraction", "seed"),
        folder=str(LABELLING),
    script:
        "../scripts/labelling/export_batch.py"


rule measure_agreement:
    """How well the graders agree, and the saved model with them on the test part."""
    input:
        cohort=COHORT,
        predictions=f"{IMAGES}/clinical/test/predictions.csv",
    output:
        agreement=f"{IMAGES}/agreement.csv",
    log:
        log_file("measure_agreement"),
    benchmark:
        timing("measure_agreement")
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **needs(),
    params:
        **rests_on("labelling/measure_agreement", "seed"),
    script:
        "../scripts/labelling/measure_agreement.py"
