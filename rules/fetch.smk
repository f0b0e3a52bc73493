IMAGE_SOURCES = [
    f"{WORK}/source.json",
    FROZEN_WEIGHTS,
    *map(weights_of, [LEARNER.backbone, *LEARNER.compared_backbones]),
]
OWN_TABLE = [] if SETTINGS.table in (None, DEMO) else [SETTINGS.table]
DEMO_TABLE = {"demo": f"{TABLE}/work/breast_cancer_wisconsin.csv"} if SETTINGS.table == DEMO else {}
WEIGHTS_STAMP = listing.stamp(
    Path(folder, name)
    for folder in filter(None, (SETTINGS.weights_dir, OWN_BACKBONE))
    for name in listing.files_under(folder, (".safetensors", ".h5", ".onnx", "config.json"))
)


localrules:
    fetch_images,
    fetch_weights,
    fetch_table,
    # These are quick, and what they say is meant for the terminal.
    read_label_sheet,
    check_images,
    check_sites,
    remove_old_results,
    estimate_time,
    export_batch,
    write_report,


rule fetch_images:
    """Find the folder of images: Kaggle's, the demo's, a zip's or the user's own."""
    output:
        source=f"{WORK}/source.json",
        mark=f"{OUT}/{listing.OUTPUT_MARK}",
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
        **rests_on("fetch/fetch_images", "images", "demo_eyes", "cache_dir"),
        stamp=IMAGE_STAMP,
    script:
        "../scripts/fetch/fetch_images.py"


rule fetch_weights:
    """Download a backbone's weights. One that is only compared may be out of reach."""
    output:
        record=f"{WORK}/weights/{{backbone}}.json",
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
        **rests_on("fetch/fetch_weights", "weights_dir", "cache_dir"),
        stamp=WEIGHTS_STAMP,
        backbone=lambda wildcards: {"own": SETTINGS.frozen.backbone}.get(
            wildcards.backbone, wildcards.backbone
        ),
        is_optional=lambda wildcards: wildcards.backbone
        not in ("own", LEARNER.backbone, SETTINGS.frozen.backbone),
    script:
        "../scripts/fetch/fetch_weights.py"


rule fetch_table:
    """Find the table: UCI's, the demo's or the user's own."""
    input:
        table=OWN_TABLE,
    output:
        **DEMO_TABLE,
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
        **rests_on("fetch/fetch_table", "table", "cache_dir"),
        contents=list(map(file_digest, OWN_TABLE)),
    script:
        "../scripts/fetch/fetch_table.py"
