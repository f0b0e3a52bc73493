rule embed_images:
    """The backbone pass. It reads neither labels nor the seed."""
    input:
        files=f"{WORK}/files.csv",
        weights=FROZEN_WEIGHTS,
        after=ancient(CATALOGUE),
    output:
        features=FEATURES,
    log:
        log_file("embed_images"),
    benchmark:
        timing("embed_images")
    conda:
        "../envs/backbone.yaml"
    threads: MANY_THREADS
    resources:
        **needs(3000, 60, 400),
    params:
        **rests_on("prepare/embed_images", "preparation", "frozen.mirror", "cache_dir"),
    script:
        "../scripts/prepare/embed_images.py"
