STAGES = ["initial", "refined", "random_control"]
FITS = [*expand("{stage}_{batch}", stage=STAGES, batch=batches(range(SETTINGS.runs))), *KEPT_STAGES]
FITS += ["selected"] * bool(LEARNER.selection_sizes)


rule fit_from_scratch:
    """Train on L, and predict the test images."""
    input:
        cohort=CATALOGUE,
        inputs=INPUTS,
        weights=WEIGHTS,
        sets=f"{WORK}/{{split}}/sets/{{stage}}.csv",
        split=f"{IMAGES}/{{split}}/split.csv",
        after=ESTIMATE,
    output:
        predictions=f"{WORK}/{{split}}/predictions/{{stage}}_{{batch}}.csv",
        model=directory(f"{WORK}/{{split}}/models/{{stage}}_{{batch}}"),
    log:
        log_file("fit_from_scratch/{split}_{stage}_{batch}"),
    benchmark:
        timing("fit_from_scratch/{split}_{stage}_{batch}")
    wildcard_constraints:
        stage="initial",
    conda:
        TRAINING_ENV
    threads: LEARNER.threads
    resources:
        **TRAINING_NEEDS,
    params:
        **rests_on("refine/fit_stage", *LEARNER.settings, "seed"),
    script:
        "../scripts/refine/fit_stage.py"


rule draw_additions:
    """Step 3: draw each run's targeted images, and as many random ones."""
    input:
        initial=f"{WORK}/{{split}}/sets/initial.csv",
        train=f"{WORK}/{{split}}/train.csv",
        unlabelled=f"{WORK}/{{split}}/unlabelled.csv",
        ranking=f"{WORK}/{{split}}/ranking.csv",
        spread=f"{IMAGES}/{{split}}/spread_labels.csv",
    output:
        refined=f"{WORK}/{{split}}/sets/refined.csv",
        control=f"{WORK}/{{split}}/sets/random_control.csv",
        counts=f"{WORK}/{{split}}/additions.csv",
    log:
        log_file("draw_additions/{split}"),
    benchmark:
        timing("draw_additions/{split}")
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **needs(),
    params:
        **rests_on("refine/draw_additions", "additions", "runs", "seed"),
    script:
        "../scripts/refine/draw_additions.py"


rule fit_with_additions:
    """Go on from the initial model with the added images, and predict the test images."""
    input:
        cohort=CATALOGUE,
        inputs=INPUTS,
        weights=WEIGHTS,
        sets=f"{WORK}/{{split}}/sets/{{stage}}.csv",
        split=f"{IMAGES}/{{split}}/split.csv",
        start=f"{WORK}/{{split}}/models/initial_{{batch}}",
    output:
        predictions=f"{WORK}/{{split}}/predictions/{{stage}}_{{batch}}.csv",
    log:
        log_file("fit_with_additions/{split}_{stage}_{batch}"),
    benchmark:
        timing("fit_with_additions/{split}_{stage}_{batch}")
    wildcard_constraints:
        stage="refined|random_control",
    conda:
        TRAINING_ENV
    threads: LEARNER.threads
    resources:
        **TRAINING_NEEDS,
    params:
        **rests_on("refine/fit_stage", *LEARNER.settings, "seed"),
    script:
        "../scripts/refine/fit_stage.py"


rule select_images:
    """Choose images round by round without reading their labels first, beside random choice."""
    input:
        cohort=CATALOGUE,
        inputs=FEATURES,
        train=f"{WORK}/{{split}}/train.csv",
        split=f"{IMAGES}/{{split}}/split.csv",
    output:
        members=f"{WORK}/{{split}}/selected/members.csv",
        predictions=f"{WORK}/{{split}}/predictions/selected.csv",
        controls=f"{WORK}/{{split}}/selected/controls.csv",
    log:
        log_file("select_images/{split}"),
    benchmark:
        timing("select_images/{split}")
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **needs(2000, 30),
    params:
        **rests_on("refine/select_images", *HEAD_SETTINGS, "selection", "runs", "seed"),
    script:
        "../scripts/refine/select_images.py"


rule gather_stages:
    """Put every stage's training sets and test predictions into one table each."""
    input:
        sets=[f"{WORK}/{{split}}/sets/{stage}.csv" for stage in STAGES],
        kept=[f"{WORK}/{{split}}/kept_sets/{stage}.csv" for stage in KEPT_STAGES],
        predictions=[f"{WORK}/{{split}}/predictions/{fit}.csv" for fit in FITS],
        selected=[rules.select_images.output.members] if LEARNER.selection_sizes else [],
    output:
        sets=f"{IMAGES}/{{split}}/training_sets.csv",
        predictions=f"{IMAGES}/{{split}}/test_predictions.csv",
    log:
        log_file("gather_stages/{split}"),
    benchmark:
        timing("gather_stages/{split}")
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **needs(2000),
    params:
        **rests_on("refine/gather_stages"),
    script:
        "../scripts/refine/gather_stages.py"
