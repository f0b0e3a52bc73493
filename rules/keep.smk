VALIDATIONS = ["by_site"] * (SETTINGS.site_column is not None)
VALIDATIONS += ["cross_validation"] * bool(SETTINGS.cross_validation_folds)
SUBMISSION = {"submission": f"{IMAGES}/submission.csv"} if IN_VIETAI_LAYOUT else {}


rule fit_kept:
    """Train the kind of model that is saved, on one stage's images, and predict the test images."""
    input:
        cohort=CATALOGUE,
        inputs=KEPT_INPUTS,
        weights=WEIGHTS,
        sets=lambda wildcards: f"{WORK}/{wildcards.split}/sets/{KEPT_STAGES[wildcards.stage]}.csv",
        split=f"{IMAGES}/{{split}}/split.csv",
        # A stage that is set beside the paper's sees only its own images.
        unlabelled=lambda wildcards: (
            f"{WORK}/{wildcards.split}/unlabelled.csv" if wildcards.stage == "full" else []
        ),
        after=ESTIMATE,
    output:
        predictions=f"{WORK}/{{split}}/predictions/{{stage}}.csv",
        sets=f"{WORK}/{{split}}/kept_sets/{{stage}}.csv",
        model=directory(f"{WORK}/{{split}}/models/{{stage}}"),
    log:
        log_file("fit_kept/{split}_{stage}"),
    benchmark:
        timing("fit_kept/{split}_{stage}")
    wildcard_constraints:
        stage="|".join(KEPT_STAGES),
    conda:
        KEEPING_ENV
    threads: LEARNER.keeping_threads
    resources:
        **KEEPING_NEEDS,
    params:
        **rests_on("keep/fit_kept", *KEPT_SETTINGS),
    script:
        "../scripts/keep/fit_kept.py"


rule validate_by_parts:
    """Hold out each site, or each fold of all labelled images, in turn."""
    input:
        cohort=COHORT,
        inputs=KEPT_INPUTS,
        weights=WEIGHTS,
        unlabelled=f"{WORK}/{HEADLINE}/unlabelled.csv",
        sites=rules.check_sites.output if SETTINGS.site_column else [],
        after=ESTIMATE,
    output:
        predictions=f"{IMAGES}/{{design}}_predictions.csv",
    log:
        log_file("validate_by_parts/{design}"),
    benchmark:
        timing("validate_by_parts/{design}")
    wildcard_constraints:
        design="by_site|cross_validation",
    conda:
        KEEPING_ENV
    threads: LEARNER.keeping_threads
    resources:
        **KEEPING_NEEDS,
    params:
        **rests_on("keep/validate_by_parts", *KEPT_SETTINGS, "cross_validation_folds"),
    script:
        "../scripts/keep/validate_by_parts.py"


rule save_model:
    """The model to use, with all that it needs, and its predictions for the unlabelled images."""
    input:
        cohort=CATALOGUE,
        inputs=KEPT_INPUTS,
        weights=WEIGHTS,
        model=f"{WORK}/{HEADLINE}/models/full",
        train=f"{WORK}/{HEADLINE}/train.csv",
        split=f"{IMAGES}/{HEADLINE}/split.csv",
        parts=f"{WORK}/{HEADLINE}/parts.csv",
    output:
        **SUBMISSION,
        model=directory(f"{IMAGES}/model"),
        training_eyes=f"{IMAGES}/patient_data/training_eyes.npz",
        predictions=f"{IMAGES}/unlabelled_predictions.csv",
        test_predictions=f"{WORK}/kept/predictions.csv",
        test_quality=f"{WORK}/kept/quality.csv",
        about=f"{WORK}/kept/about.json",
    log:
        log_file("save_model"),
    benchmark:
        timing("save_model")
    conda:
        KEEPING_ENV
    threads: LEARNER.keeping_threads
    resources:
        **KEEPING_NEEDS,
    params:
        **rests_on("keep/save_model", *KEPT_SETTINGS),
    script:
        "../scripts/keep/save_model.py"
