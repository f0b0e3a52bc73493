rule represent_images:
    """Extract D for the training part and the unlabelled images, with the initial model."""
    input:
        **training_inputs(),
        model=f"{WORK}/{{split}}/models/initial_{batches([0])[0]}",
        train=f"{WORK}/{{split}}/train.csv",
        unlabelled=f"{WORK}/{{split}}/unlabelled.csv",
        code=library("spread/represent_images"),
    output:
        representations=f"{WORK}/{{split}}/representations.npy",
    log:
        log_file("represent_images/{split}"),
    benchmark:
        timing("represent_images/{split}")
    conda:
        TRAINING_ENV
    threads: TRAINING_THREADS
    resources:
        **training_needs(),
    params:
        learner=LEARNER,
    script:
        "../scripts/spread/represent_images.py"


rule spread_labels:
    """Step 2: drop labels, spread the rest, and name the under-fit categories."""
    input:
        representations=f"{WORK}/{{split}}/representations.npy",
        initial=f"{WORK}/{{split}}/sets/initial.csv",
        train=f"{WORK}/{{split}}/train.csv",
        unlabelled=f"{WORK}/{{split}}/unlabelled.csv",
        groups=f"{IMAGES}/groups.csv",
        code=library("spread/spread_labels"),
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
        settings=config["spreading"],
        saw_labels=not IS_FROZEN,
        runs=config["runs"],
        seed=SEED,
    script:
        "../scripts/spread/spread_labels.py"
