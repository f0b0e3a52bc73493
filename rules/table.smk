FOLDS = range(config["table_study"]["folds"])


rule read_feature_table:
    """Read the table, say how it was treated, and assign its rows to outer folds."""
    input:
        source=f"{TABLE}/work/source.json",
        code=library("table/read_feature_table"),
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
        settings=settings("target_column", "positive_class", "table_header", "worksheet"),
        group_column=None if OWN_DATA["images"] else config["group_column"],
        folds=len(FOLDS),
        seed=SEED,
    script:
        "../scripts/table/read_feature_table.py"


rule table_fold:
    """Run the whole search, and every other model, inside one outer fold."""
    input:
        data=f"{TABLE}/work/data.npz",
        code=library("table/table_fold"),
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
        settings=config["table_study"],
        seed=SEED,
    script:
        "../scripts/table/table_fold.py"


rule table_model:
    """Search on all rows, and save the model."""
    input:
        data=f"{TABLE}/work/data.npz",
        about=f"{TABLE}/work/data.json",
        code=library("table/table_model"),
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
        settings=config["table_study"],
        seed=SEED,
    script:
        "../scripts/table/table_model.py"
