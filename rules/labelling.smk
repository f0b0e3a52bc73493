rule rank_unlabelled:
    """Rank the unlabelled images by what their labels would teach."""
    input:
        **collection(frozen=True),
        train=f"{WORK}/{HEADLINE}/train.csv",
        unlabelled=f"{WORK}/{HEADLINE}/unlabelled.csv",
        eyes=f"{WORK}/eyes.csv",
        code=library("rank_unlabelled"),
    output:
        ranking=f"{IMAGES}/label_next.csv",
    params:
        head=FROZEN_HEAD,
        length=config["labelling"]["listed"],
    log:
        log("rank_unlabelled"),
    benchmark:
        timing("rank_unlabelled")
    threads: 1
    resources:
        **needs(2000),
    conda:
        "../envs/analysis.yaml"
    script:
        "../scripts/rank_unlabelled.py"


rule find_suspect_labels:
    """Rank the training labels that are probably wrong."""
    input:
        **collection(frozen=True),
        train=f"{WORK}/{HEADLINE}/train.csv",
        split=f"{IMAGES}/{HEADLINE}/split.csv",
        eyes=f"{WORK}/eyes.csv",
        code=library("find_suspect_labels"),
    output:
        suspects=f"{IMAGES}/suspect_labels.csv",
    params:
        head=FROZEN_HEAD,
    log:
        log("find_suspect_labels"),
    benchmark:
        timing("find_suspect_labels")
    threads: 1
    resources:
        **needs(2000),
    conda:
        "../envs/analysis.yaml"
    script:
        "../scripts/find_suspect_labels.py"


rule export_batch:
    """Copy a batch for the grader. The batch is no output, so that Snakemake never deletes it."""
    input:
        source=f"{WORK}/source.json",
        photographs=f"{WORK}/photographs.csv",
        groups=f"{IMAGES}/groups.csv",
        labels=f"{WORK}/labels.csv",
        test=f"{WORK}/{HEADLINE}/test.csv",
        reserved=f"{WORK}/{HEADLINE}/reserved.csv",
        ranking=lambda wildcards: f"{IMAGES}/label_next.csv" if wildcards.purpose == "label_plan" else [],
        code=library("export_batch"),
    output:
        note=f"{IMAGES}/{{purpose}}.txt",
    wildcard_constraints:
        purpose="label_plan|test_batch",
    params:
        folder=str(LABELLING),
        size=config["labelling"]["batch_size"],
        test_fraction=config["test_fraction"],
        seed=SEED,
    log:
        log("export_batch/{purpose}"),
    benchmark:
        timing("export_batch/{purpose}")
    threads: 1
    resources:
        **needs(),
    conda:
        "../envs/analysis.yaml"
    script:
        "../scripts/export_batch.py"
