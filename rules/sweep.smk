FRACTIONS = [*sorted(SETTINGS.sweep.fractions), 1.0]
COMPARED = expand(
    f"{WORK}/comparison/{{backbone}}-{{rate}}.json",
    backbone=LEARNER.compared_backbones,
    rate=SETTINGS.comparison.learning_rates,
)


rule estimate_time:
    """Say how long the trainings will take, before they start."""
    input:
        cohort=COHORT,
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
        **rests_on(
            "sweep/estimate_time",
            "finetune",
            "preparation",
            "sweep",
            "additions",
            "test_fraction",
            "runs",
            "gpu",
        ),
        swept=FRACTIONS * LEARNER.validated_folds,
        compared=len(COMPARED),
        splits=len(SPLITS),
    script:
        "../scripts/sweep/estimate_time.py"


rule sweep_fractions:
    """Step 1: train on fractions of the training part, and score each on the same eyes."""
    input:
        cohort=CATALOGUE,
        inputs=INPUTS,
        weights=WEIGHTS,
        train=f"{WORK}/{{split}}/train.csv",
        after=ESTIMATE,
    output:
        counts=f"{WORK}/{{split}}/sweep/{{batch}}.csv",
    log:
        log_file("sweep_fractions/{split}_{batch}"),
    benchmark:
        timing("sweep_fractions/{split}_{batch}")
    conda:
        TRAINING_ENV
    threads: LEARNER.threads
    resources:
        **TRAINING_NEEDS,
    params:
        **rests_on("sweep/sweep_fractions", *LEARNER.settings, "sweep.repeats_last", "seed"),
        fractions=lambda wildcards: [f for f in FRACTIONS if wildcards.batch in ("all", str(f))],
        folds=LEARNER.validated_folds,
    script:
        "../scripts/sweep/sweep_fractions.py"


rule compare_network:
    """Score one backbone at one learning rate on validation images."""
    input:
        cohort=CATALOGUE,
        inputs=INPUTS,
        weights=weights_of("{backbone}"),
        train=f"{WORK}/{HEADLINE}/train.csv",
        after=ESTIMATE,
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
    threads: LEARNER.threads
    resources:
        **TRAINING_NEEDS,
    params:
        **rests_on("sweep/compare_network", *LEARNER.settings),
    script:
        "../scripts/sweep/compare_network.py"


rule summarise_sweep:
    """The sweep's curve, with intervals."""
    input:
        counts=[f"{WORK}/{{split}}/sweep/{batch}.csv" for batch in batches(FRACTIONS)],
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
        **rests_on("sweep/summarise_sweep", "seed"),
    script:
        "../scripts/sweep/summarise_sweep.py"


rule draw_initial_set:
    """Draw L, stratified by label combination. The rest of the training part is U."""
    input:
        cohort=CATALOGUE,
        train=f"{WORK}/{{split}}/train.csv",
        sweep=f"{WORK}/{{split}}/sweep.csv" if SETTINGS.sweep.initial_fraction == "auto" else [],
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
        **rests_on("sweep/draw_initial_set", "sweep", "seed"),
        runs=len(batches(range(SETTINGS.runs))),
    script:
        "../scripts/sweep/draw_initial_set.py"
