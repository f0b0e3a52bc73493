ENCODER_SETTINGS = ("preparation", "frozen.mirror", "cache_dir")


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
        **rests_on("prepare/embed_images", *ENCODER_SETTINGS),
    script:
        "../scripts/prepare/embed_images.py"


rule embed_finely:
    """The saved model's finer pass, into the cache. It reads neither labels nor the seed."""
    input:
        files=f"{WORK}/files.csv",
        weights=FROZEN_WEIGHTS,
        after=FEATURES,
    output:
        note=f"{WORK}/fine_pass.txt",
    log:
        log_file("embed_finely"),
    benchmark:
        timing("embed_finely")
    conda:
        "../envs/backbone.yaml"
    threads: MANY_THREADS
    resources:
        **needs(3000, 240),
    params:
        **rests_on("prepare/embed_finely", *ENCODER_SETTINGS, "patch_head.size"),
    script:
        "../scripts/prepare/embed_finely.py"
