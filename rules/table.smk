FOLDS = range(SETTINGS.table_study.folds)
TABLE_READING = ("table", "target_column", "positive_class", "table_header", "worksheet")


rule read_feature_table:
    """Read the table, say how it was treated, and assign its rows to outer folds."""
    input:
        source=f"{TABLE}/work/source.json",
        table=[*OWN_TABLE, *DEMO_TABLE.values()],
    output:
        data=f"{TABLE}/work/data.npz",
        about=f"{TABLE}/work/data.json",
    log:
        log_file("read_feature_table"),
    benchmark:
        timing("read_feature_table")
    conda:
        "../envs/table.yaml"
    threads: 1
    resources:
        **needs(),
    params:
        **rests_on(
            "table/read_feature_table", *TABLE_READING, "group_column", "table_study.folds", "seed"
        ),
        has_images=bool(OWN_DATA["images"]),
    script:
        "../scripts/table/read_feature_table.py"


rule table_fold:
    """Run the whole search, and every other model, inside one outer fold."""
    input:
        data=f"{TABLE}/work/data.npz",
    output:
        predictions=f"{TABLE}/work/fold_{{fold}}.csv",
        found=f"{TABLE}/work/fold_{{fold}}.json",
    log:
        log_file("table_fold/{fold}"),
    benchmark:
        timing("table_fold/{fold}")
    conda:
        "../envs/table.yaml"
    threads: 1
    resources:
        **needs(1000, 30, 100),
    params:
        **rests_on("table/table_fold", "table_study", "seed"),
    script:
        "../scripts/table/table_fold.py"


rule table_model:
    """Search on all rows, and save the model."""
    input:
        data=f"{TABLE}/work/data.npz",
        about=f"{TABLE}/work/data.json",
    output:
        model=directory(f"{TABLE}/model"),
        found=f"{TABLE}/work/final.json",
    log:
        log_file("table_model"),
    benchmark:
        timing("table_model")
    conda:
        "../envs/table.yaml"
    threads: 1
    resources:
        **needs(1000, 30, 100),
    params:
        **rests_on("table/table_model", "table_study", "seed"),
    script:
        "../scripts/table/table_model.py"
