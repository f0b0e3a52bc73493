ENCODER_SETTINGS = ("preparation", "frozen.mirror", "frozen.sixteen_bits", "cache_dir")
# With one part, the job that gathers the features also makes them.
COARSE_PASS = [f"{WORK}/coarse_pass/{part}.txt" for part in PARTS if len(PARTS) > 1]
PASS_THREADS = 4 if BACKBONE_GPUS else MANY_THREADS


rule embed_part:
    """A part of a large backbone pass, into the cache. It reads neither labels nor the seed."""
    input:
        files=f"{WORK}/files.csv",
        weights=FROZEN_WEIGHTS,
        after=ancient(CATALOGUE),
    output:
        note=f"{WORK}/coarse_pass/{{part}}.txt",
    log:
        log_file("embed_part/{part}"),
    benchmark:
        timing("embed_part/{part}")
    conda:
        BACKBONE_ENV
    threads: PASS_THREADS
    resources:
        **needs(3000, 60),
        **BACKBONE_GPUS,
    params:
        **rests_on("prepare/embed_part", *ENCODER_SETTINGS),
        on_gpu=bool(BACKBONE_GPUS),
    script:
        "../scripts/prepare/embed_part.py"


rule embed_images:
    """The backbone pass, or what its parts have left of it. It reads neither labels nor the seed."""
    input:
        files=f"{WORK}/files.csv",
        weights=FROZEN_WEIGHTS,
        parts=COARSE_PASS,
        after=ancient(CATALOGUE),
    output:
        features=FEATURES,
    log:
        log_file("embed_images"),
    benchmark:
        timing("embed_images")
    conda:
        BACKBONE_ENV
    threads: PASS_THREADS
    resources:
        **needs(3000, 60, 400),
        **BACKBONE_GPUS,
    params:
        **rests_on("prepare/embed_images", *ENCODER_SETTINGS),
        on_gpu=bool(BACKBONE_GPUS),
    script:
        "../scripts/prepare/embed_images.py"


rule embed_finely:
    """A part of the saved model's finer pass, into the cache. It reads neither labels nor the seed."""
    input:
        files=f"{WORK}/files.csv",
        weights=FROZEN_WEIGHTS,
        after=FEATURES,
    output:
        note=f"{WORK}/fine_pass/{{part}}.txt",
    log:
        log_file("embed_finely/{part}"),
    benchmark:
        timing("embed_finely/{part}")
    conda:
        BACKBONE_ENV
    threads: PASS_THREADS
    resources:
        **needs(3000, 240),
        **BACKBONE_GPUS,
    params:
        **rests_on("prepare/embed_finely", *ENCODER_SETTINGS, "patch_head.size"),
        on_gpu=bool(BACKBONE_GPUS),
    script:
        "../scripts/prepare/embed_finely.py"
