SIZES = sorted(config["selection"]["sizes"]) if IS_FROZEN else []
RUN_BATCHES = batches(range(config["runs"]))
FULL = f"full_{batches([0])[0]}"
FITS = [
    *expand("{stage}_{batch}", stage=["initial", "refined", "random_control"], batch=RUN_BATCHES),
    FULL,
]
FITS += ["selected"] * bool(SIZES)
VALIDATIONS = ["by_site"] * (config["site_column"] is not None)
VALIDATIONS += ["cross_validation"] * bool(config["cross_validation_folds"])


rule fit_from_scratch:
    """Train on L or on the whole training part, and predict the test images."""
    input:
        unpack(repeats),
        **training_inputs(),
        sets=f"{WORK}/{{split}}/sets/{{stage}}.csv",
        split=f"{IMAGES}/{{split}}/split.csv",
        code=library("refine/fit_stage"),
    output:
        predictions=f"{WORK}/{{split}}/predictions/{{stage}}_{{batch}}.csv",
        model=directory(f"{WORK}/{{split}}/models/{{stage}}_{{batch}}"),
    log:
        log_file("fit_from_scratch/{split}_{stage}_{batch}"),
    benchmark:
        timing("fit_from_scratch/{split}_{stage}_{batch}")
    wildcard_constraints:
        stage="initial|full",
    conda:
        TRAINING_ENV
    threads: TRAINING_THREADS
    resources:
        **training_needs(),
    params:
        learner=LEARNER,
        seed=SEED,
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
        code=library("refine/draw_additions"),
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
        settings=config["additions"],
        runs=config["runs"],
        seed=SEED,
    script:
        "../scripts/refine/draw_additions.py"


rule fit_with_additions:
    """Go on from the initial model with the added images, and predict the test images."""
    input:
        **training_inputs(),
        sets=f"{WORK}/{{split}}/sets/{{stage}}.csv",
        split=f"{IMAGES}/{{split}}/split.csv",
        start=f"{WORK}/{{split}}/models/initial_{{batch}}",
        code=library("refine/fit_stage"),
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
    threads: TRAINING_THREADS
    resources:
        **training_needs(),
    params:
        learner=LEARNER,
        seed=SEED,
    script:
        "../scripts/refine/fit_stage.py"


rule select_images:
    """Choose images round by round without reading their labels first, beside random choice."""
    input:
        **collection(frozen=True),
        train=f"{WORK}/{{split}}/train.csv",
        eyes=f"{WORK}/eyes.csv",
        split=f"{IMAGES}/{{split}}/split.csv",
        code=library("refine/select_images"),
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
        learner=LEARNER,
        sizes=SIZES,
        runs=min(config["runs"], 5),
        seed=SEED,
    script:
        "../scripts/refine/select_images.py"


rule gather_stages:
    """Put every stage's training sets and test predictions into one table each."""
    input:
        sets=expand(
            f"{WORK}/{{{{split}}}}/sets/{{stage}}.csv",
            stage=["initial", "refined", "random_control", "full"],
        ),
        predictions=expand(f"{WORK}/{{{{split}}}}/predictions/{{fit}}.csv", fit=FITS),
        selected=[rules.select_images.output.members] if SIZES else [],
        code=library("refine/gather_stages"),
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
    script:
        "../scripts/refine/gather_stages.py"


rule validate_by_parts:
    """Hold out each site, or each fold of all labelled images, in turn."""
    input:
        **training_inputs(),
        labels=f"{WORK}/labels.csv",
        code=library("refine/validate_by_parts"),
    output:
        predictions=f"{IMAGES}/{{design}}_predictions.csv",
    log:
        log_file("validate_by_parts/{design}"),
    benchmark:
        timing("validate_by_parts/{design}")
    wildcard_constraints:
        design="by_site|cross_validation",
    conda:
        TRAINING_ENV
    threads: TRAINING_THREADS
    resources:
        **training_needs(),
    params:
        learner=LEARNER,
        folds=config["cross_validation_folds"],
        seed=SEED,
    script:
        "../scripts/refine/validate_by_parts.py"


rule save_model:
    """The model to use, with all that it needs, and its predictions for the unlabelled images."""
    input:
        **training_inputs(),
        model=f"{WORK}/{HEADLINE}/models/{FULL}",
        train=f"{WORK}/{HEADLINE}/train.csv",
        labels=f"{WORK}/labels.csv",
        backbone=weights_record(config["frozen"]["backbone"]) if IS_FROZEN else [],
        code=library("refine/save_model"),
    output:
        **({"submission": f"{IMAGES}/submission.csv"} if IN_VIETAI_LAYOUT else {}),
        model=directory(f"{IMAGES}/model"),
        predictions=f"{IMAGES}/unlabelled_predictions.csv",
    log:
        log_file("save_model"),
    benchmark:
        timing("save_model")
    conda:
        TRAINING_ENV
    threads: TRAINING_THREADS
    resources:
        **training_needs(),
    params:
        learner=LEARNER,
        preparation=config["preparation"],
        mirror=config["frozen"]["mirror"],
        cache=CACHE,
    script:
        "../scripts/refine/save_model.py"
