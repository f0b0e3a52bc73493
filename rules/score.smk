PUBLISHED = ROOT / "src/deepreap/report/published.yaml"


rule describe_images:
    """Who is in the study, and what colour and framing alone give away."""
    input:
        cohort=COHORT,
        checked=f"{WORK}/checked/counts.json",
        splits=expand(f"{IMAGES}/{{split}}/split.csv", split=SPLITS),
    output:
        **manuscript(
            "The images",
            IMAGES,
            flow="flow.csv",
            flow_diagram="flow_diagram.png",
            participants="participants.csv",
            parts="parts.csv",
            label_counts="label_counts.csv",
            combinations="combinations.csv",
            thumbnails="thumbnails.csv",
        ),
        counts=f"{WORK}/counts.json",
    log:
        log_file("describe_images"),
    benchmark:
        timing("describe_images")
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **needs(2000),
    params:
        **rests_on("score/describe_images", "preparation", "cache_dir", "report.names"),
        splits=SPLITS,
    script:
        "../scripts/score/describe_images.py"


rule score_split:
    """One split's Table I, sweep curve and Figures 2 and 3."""
    input:
        **dict(rules.spread_labels.output),
        predictions=f"{IMAGES}/{{split}}/test_predictions.csv",
        controls=[rules.select_images.output.controls] if LEARNER.selection_sizes else [],
        sets=f"{IMAGES}/{{split}}/training_sets.csv",
        train=f"{WORK}/{{split}}/train.csv",
        test=f"{WORK}/{{split}}/test.csv",
        cohort=CATALOGUE,
        checked=f"{WORK}/checked/counts.json",
        sweep=f"{WORK}/{{split}}/sweep.csv",
        additions=f"{WORK}/{{split}}/additions.csv",
    output:
        **manuscript(
            "Deep-ReAP, {split} split",
            f"{IMAGES}/{{split}}",
            table1="table1.csv",
            gains="gains.csv",
            labels_read="labels_read.csv",
            labels_curve="labels_curve.png",
            sweep="sweep.csv",
            sweep_curve="sweep.png",
            under_fit="under_fit.csv",
            additions="additions.csv",
            figure2="figure2.png",
            figure3="figure3.png",
        ),
        resampled=f"{WORK}/{{split}}/resampled_f2.npy",
    log:
        log_file("score_split/{split}"),
    benchmark:
        timing("score_split/{split}")
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **needs(2000),
    params:
        **rests_on("score/score_split", "report", "sweep.tolerance", "seed", also=[PUBLISHED]),
    script:
        "../scripts/score/score_split.py"


rule score_clinically:
    """Referrals, clinical measures and subgroups, on the test part or on held-out parts."""
    input:
        predictions=lambda wildcards: (
            rules.save_model.output.test_predictions
            if wildcards.design == "test"
            else f"{IMAGES}/{wildcards.design}_predictions.csv"
        ),
        quality=branch(evaluate("{design} == 'test'"), rules.save_model.output.test_quality),
        about=branch(evaluate("{design} == 'test'"), rules.save_model.output.about),
        cohort=COHORT,
    output:
        **manuscript(
            "Clinical measures, {design}",
            f"{IMAGES}/clinical/{{design}}",
            skill="skill.csv",
            decisions="decisions.csv",
            referral="referral.csv",
            measures="measures.csv",
            measures_by_eye="measures_by_eye.csv",
            grades="grades.csv",
            confusion="confusion.csv",
            subgroups="subgroups.csv",
            curves="curves.png",
            precision_recall="precision_recall.png",
            calibration="calibration.png",
            decision_curves="decision_curves.png",
        ),
        predictions=f"{IMAGES}/clinical/{{design}}/predictions.csv",
    log:
        log_file("score_clinically/{design}"),
    benchmark:
        timing("score_clinically/{design}")
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **needs(2000),
    params:
        **rests_on("score/score_clinically", "report", "seed"),
    script:
        "../scripts/score/score_clinically.py"


rule decide_referrals:
    """Refer, no referral or retake, for each image, eye and patient of the test part."""
    input:
        predictions=rules.save_model.output.test_predictions,
        quality=rules.save_model.output.test_quality,
        cohort=CATALOGUE,
    output:
        images=f"{IMAGES}/patient_data/images.csv",
        eyes=f"{IMAGES}/patient_data/eyes.csv",
        patients=f"{IMAGES}/patient_data/patients.csv",
    log:
        log_file("decide_referrals"),
    benchmark:
        timing("decide_referrals")
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **needs(),
    params:
        **rests_on("score/decide_referrals", "report.names"),
    script:
        "../scripts/score/decide_referrals.py"


rule table_results:
    """Gather the outer folds into the Debrecen paper's tables and figures."""
    input:
        predictions=expand(rules.table_fold.output.predictions, fold=FOLDS),
        found=expand(rules.table_fold.output.found, fold=FOLDS),
        final=f"{TABLE}/work/final.json",
        data=f"{TABLE}/work/data.npz",
        about=f"{TABLE}/work/data.json",
    output:
        **manuscript(
            "Table study",
            TABLE,
            fold_scores="fold_scores.csv",
            summary="summary.csv",
            table1="table1.csv",
            table2="table2.csv",
            confusion="confusion.csv",
            claims="claims.csv",
            figure2="figure2.png",
            pruning="pruning.png",
            figure5="figure5.png",
            figure7="figure7.png",
            fitness="fitness.png",
        ),
        predictions=f"{TABLE}/predictions.csv",
    log:
        log_file("table_results"),
    benchmark:
        timing("table_results")
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **needs(),
    params:
        **rests_on("score/table_results", also=[PUBLISHED]),
    script:
        "../scripts/score/table_results.py"
