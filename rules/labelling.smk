rule rank_unlabelled:
    """Rank the unlabelled images by what their labels would teach."""
    input:
        **collection(frozen=True),
        train=f"{WORK}/{HEADLINE}/train.csv",
        unlabelled=f"{WORK}/{HEADLINE}/unlabelled.csv",
        eyes=f"{WORK}/eyes.csv",
        code=library("labelling/rank_unlabelled"),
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
        head=FROZEN_HEAD,
        length=config["labelling"]["listed"],
    script:
        "../scripts/labelling/rank_unlabelled.py"


rule find_suspect_labels:
    """Rank the training labels that are probably wrong."""
    input:
        **collection(frozen=True),
        train=f"{WORK}/{HEADLINE}/train.csv",
        split=f"{IMAGES}/{HEADLINE}/split.csv",
        eyes=f"{WORK}/eyes.csv",
        code=library("labelling/find_suspect_labels"),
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
        head=FROZEN_HEAD,
    script:
        "../scripts/labelling/find_suspect_labels.py"


rule export_batch:
    """Copy a batch for the grader. The batch is no output, so that Snakemake never deletes it."""
    input:
        source=f"{WORK}/source.json",
        photographs=f"{WORK}/photographs.csv",
        groups=f"{IMAGES}/groups.csv",
        labels=f"{WORK}/labels.csv",
        test=f"{WORK}/{HEADLINE}/test.csv",
        reserved=f"{WORK}/{HEADLINE}/reserved.csv",
        ranking=lambda wildcards: (
            f"{IMAGES}/label_next.csv" if wildcards.purpose == "label_plan" else []
        ),
        code=library("labelling/export_batch"),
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
        folder=str(LABELLING),
        size=config["labelling"]["batch_size"],
        test_fraction=config["test_fraction"],
        seed=SEED,
    script:
        "../scripts/labelling/export_batch.py"
