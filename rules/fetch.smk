NETWORKS = [config["finetune"]["backbone"], *config["comparison"]["backbones"]]
TRAINED_NETWORKS = NETWORKS if not IS_FROZEN and config["finetune"]["pretrained"] else []
IMAGE_SOURCES = [
    f"{WORK}/source.json",
    *map(weights_record, [config["frozen"]["backbone"], *TRAINED_NETWORKS]),
]


localrules:
    fetch_images,
    fetch_weights,
    fetch_table,
    # These are quick, and what they say is meant for the terminal.
    read_label_sheet,
    check_images,
    estimate_time,
    export_batch,
    write_report,


rule fetch_images:
    """Find the folder of images: Kaggle's, the demo's, a zip's or the user's own."""
    input:
        code=library("fetch/fetch_images"),
    output:
        source=f"{WORK}/source.json",
    log:
        log_file("fetch_images"),
    benchmark:
        timing("fetch_images")
    conda:
        "../envs/fetch.yaml"
    threads: 1
    resources:
        **needs(minutes=60),
    params:
        images=config["images"],
        stamp=IMAGE_STAMP,
        demo_eyes=config["demo_eyes"] if config["images"] == DEMO else None,
        cache=CACHE,
    script:
        "../scripts/fetch/fetch_images.py"


rule fetch_weights:
    """Download a backbone's weights. One that is only compared may be out of reach."""
    input:
        code=library("fetch/fetch_weights"),
    output:
        record=weights_record("{backbone}"),
    log:
        log_file("fetch_weights/{backbone}"),
    benchmark:
        timing("fetch_weights/{backbone}")
    conda:
        "../envs/fetch.yaml"
    threads: 1
    resources:
        **needs(minutes=30),
    params:
        folder=config["weights_dir"],
        stamp=config["weights_dir"]
        and listing.stamp(config["weights_dir"], (".safetensors", ".h5")),
        is_optional=lambda wildcards: wildcards.backbone
        not in (NETWORKS[0], config["frozen"]["backbone"]),
        cache=CACHE,
    script:
        "../scripts/fetch/fetch_weights.py"


rule fetch_table:
    """Find the table: UCI's, the demo's or the user's own."""
    input:
        table=[] if config["table"] in (None, DEMO) else config["table"],
        code=library("fetch/fetch_table"),
    output:
        source=f"{TABLE}/work/source.json",
    log:
        log_file("fetch_table"),
    benchmark:
        timing("fetch_table")
    conda:
        "../envs/fetch.yaml"
    threads: 1
    resources:
        **needs(),
    params:
        table=config["table"],
        is_demo=config["table"] == DEMO,
        cache=CACHE,
    script:
        "../scripts/fetch/fetch_table.py"
