FRACTIONS = [*sorted(config["sweep"]["fractions"]), 1.0]
IS_AUTO = config["sweep"]["initial_fraction"] == "auto"
VALIDATED_FOLDS = config["sweep"]["validated_folds"] or (5 if IS_FROZEN else 1)
COMPARED = [] if IS_FROZEN else expand("{backbones}-{learning_rates}", **config["comparison"])


rule estimate_time:
    """Say how long the finetune learner's plan will take, before it starts."""
    input:
        labels=f"{WORK}/labels.csv",
        code=library("sweep/estimate_time"),
    output:
        estimate=f"{WORK}/time_estimate.txt",
    log:
        log_file("estimate_time"),
    benchmark:
        timing("estimate_time")
    conda:
        "../envs/analysis.yaml"
    threads: MANY_THREADS
    resources:
        **needs(),
    params:
        settings=settings("finetune", "preparation", "test_fraction", "runs", "gpu"),
        fraction=0.5 if IS_AUTO else config["sweep"]["initial_fraction"],
        swept=FRACTIONS * VALIDATED_FOLDS,
        compared=len(COMPARED),
        categories=config["additions"]["categories"],
        splits=len(SPLITS),
    script:
        "../scripts/sweep/estimate_time.py"


rule sweep_fractions:
    """Step 1: train on fractions of the training part, and score each on the same eyes."""
    input:
        **training_inputs(),
        train=f"{WORK}/{{split}}/train.csv",
        code=library("sweep/sweep_fractions"),
    output:
        counts=f"{WORK}/{{split}}/sweep/{{batch}}.csv",
    log:
        log_file("sweep_fractions/{split}_{batch}"),
    benchmark:
        timing("sweep_fractions/{split}_{batch}")
    conda:
        TRAINING_ENV
    threads: TRAINING_THREADS
    resources:
        **training_needs(),
    params:
        learner=LEARNER,
        fractions=lambda wildcards: FRACTIONS if IS_FROZEN else [float(wildcards.batch)],
        folds=VALIDATED_FOLDS,
        repeats_last=config["sweep"]["repeats_last"],
        seed=SEED,
    script:
        "../scripts/sweep/sweep_fractions.py"


rule compare_network:
    """Score one backbone at one learning rate on validation images."""
    input:
        unpack(lambda wildcards: training_inputs(wildcards.backbone)),
        train=f"{WORK}/{HEADLINE}/train.csv",
        code=library("sweep/compare_network"),
    output:
        score=f"{WORK}/comparison/{{backbone}}-{{rate}}.json",
    log:
        log_file("compare_network/{backbone}-{rate}"),
    benchmark:
        timing("compare_network/{backbone}-{rate}")
    wildcard_constraints:
        backbone=r"\w+",
    conda:
        TRAINING_ENV
    threads: TRAINING_THREADS
    resources:
        **training_needs(),
    params:
        learner=LEARNER,
        seed=SEED,
    script:
        "../scripts/sweep/compare_network.py"


rule summarise_sweep:
    """The sweep's curve, with intervals."""
    input:
        counts=expand(f"{WORK}/{{{{split}}}}/sweep/{{batch}}.csv", batch=batches(FRACTIONS)),
        code=library("sweep/summarise_sweep"),
    output:
        sweep=f"{WORK}/{{split}}/sweep.csv",
    log:
        log_file("summarise_sweep/{split}"),
    benchmark:
        timing("summarise_sweep/{split}")
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **needs(),
    params:
        seed=SEED,
    script:
        "../scripts/sweep/summarise_sweep.py"


rule draw_initial_set:
    """Draw L, stratified by label combination. The rest of the training part is U."""
    input:
        train=f"{WORK}/{{split}}/train.csv",
        groups=f"{IMAGES}/groups.csv",
        sweep=f"{WORK}/{{split}}/sweep.csv" if IS_AUTO else [],
        code=library("sweep/draw_initial_set"),
    output:
        initial=f"{WORK}/{{split}}/sets/initial.csv",
        full=f"{WORK}/{{split}}/sets/full.csv",
    log:
        log_file("draw_initial_set/{split}"),
    benchmark:
        timing("draw_initial_set/{split}")
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **needs(),
    params:
        fraction=config["sweep"]["initial_fraction"],
        tolerance=config["sweep"]["tolerance"] if IS_AUTO else None,
        repeats_last=config["sweep"]["repeats_last"],
        runs=1 if IS_FROZEN else config["runs"],
        seed=SEED,
    script:
        "../scripts/sweep/draw_initial_set.py"
