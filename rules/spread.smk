rule represent_images:
    """Extract D for the training part and the unlabelled images, with the initial model."""
    input:
        cohort=CATALOGUE,
        inputs=INPUTS,
        weights=WEIGHTS,
        model=f"{WORK}/{{split}}/models/initial_{FIRST_RUN}",
        train=f"{WORK}/{{split}}/train.csv",
        unlabelled=f"{WORK}/{{split}}/unlabelled.csv",
    output:
        representations=f"{WORK}/{{split}}/representations.npy",
    log:
        log_file("represent_images/{split}"),
    benchmark:
        timing("represent_images/{split}")
    conda:
        TRAINING_ENV
    threads: LEARNER.threads
    resources:
        **TRAINING_NEEDS,
    params:
        **rests_on("spread/represent_images", *LEARNER.settings),
    script:
        "../scripts/spread/represent_images.py"


rule spread_labels:
    """Step 2: drop labels, spread the rest, and name the under-fit categories."""
    input:
        cohort=CATALOGUE,
        representations=f"{WORK}/{{split}}/representations.npy",
        initial=f"{WORK}/{{split}}/sets/initial.csv",
        train=f"{WORK}/{{split}}/train.csv",
        unlabelled=f"{WORK}/{{split}}/unlabelled.csv",
    output:
        curves=f"{IMAGES}/{{split}}/pll_curves.csv",
        ranking=f"{WORK}/{{split}}/ranking.csv",
        spread=f"{IMAGES}/{{split}}/spread_labels.csv",
        components=f"{WORK}/{{split}}/components.csv",
        about=f"{WORK}/{{split}}/spreading.json",
    log:
        log_file("spread_labels/{split}"),
    benchmark:
        timing("spread_labels/{split}")
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **needs(1500, 20),
    params:
        **rests_on("spread/spread_labels", "spreading", "runs", "seed"),
        saw_labels=LEARNER.trains_backbone,
    script:
        "../scripts/spread/spread_labels.py"
