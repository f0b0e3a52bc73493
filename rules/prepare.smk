if config["labels"]:
    SHEETS = [config["labels"]]
else:
    SHEETS = [
        f"{config['images']}/{name}"
        for name in listing.files_under(str(config["images"]), listing.SHEET_ENDINGS)
    ]
SHEET_SETTINGS = ("labels", "image_column", "label_columns", "group_column", "patient_pattern")
SHEET_SETTINGS += ("site_column", "split_column", "subgroup_columns", "worksheet")
# Long work waits for the check, but is not redone when only labels change.
AFTER_CHECK = ancient(f"{WORK}/data.json")


rule read_label_sheet:
    """Read the sheet and any graded batches, and show how each column was read."""
    input:
        source=f"{WORK}/source.json",
        sheets=SHEETS,
        graded=batch_folders.filled_sheets(LABELLING),
        code=library("prepare/read_label_sheet"),
    output:
        photographs=f"{WORK}/sheet/photographs.csv",
        labels=f"{WORK}/sheet/labels.csv",
        subgroups=f"{WORK}/subgroups.csv",
        reading=f"{WORK}/sheet/reading.json",
    log:
        log_file("read_label_sheet"),
    benchmark:
        timing("read_label_sheet")
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **needs(),
    params:
        settings=settings(*SHEET_SETTINGS),
    script:
        "../scripts/prepare/read_label_sheet.py"


rule prepare_images:
    """Decode each image once: crop, pad and resize it, and find its keypoints."""
    input:
        source=f"{WORK}/source.json",
        after=ancient(f"{WORK}/sheet/reading.json"),
        code=library("prepare/prepare_images"),
    output:
        files=f"{WORK}/files.csv",
        pictures=f"{WORK}/pictures.npy",
    log:
        log_file("prepare_images"),
    benchmark:
        timing("prepare_images")
    conda:
        "../envs/analysis.yaml"
    threads: MANY_THREADS
    resources:
        **needs(3000, 60, 400),
    params:
        preparation=config["preparation"],
        cache=CACHE,
    script:
        "../scripts/prepare/prepare_images.py"


rule check_images:
    """List every missing or unreadable file and every conflicting row."""
    input:
        files=f"{WORK}/files.csv",
        photographs=f"{WORK}/sheet/photographs.csv",
        labels=f"{WORK}/sheet/labels.csv",
        reading=f"{WORK}/sheet/reading.json",
        code=library("prepare/check_images"),
    output:
        photographs=f"{WORK}/photographs.csv",
        labels=f"{WORK}/labels.csv",
        data=f"{WORK}/data.json",
    log:
        log_file("check_images"),
    benchmark:
        timing("check_images")
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **needs(),
    params:
        skip=config["skip_problems"],
    script:
        "../scripts/prepare/check_images.py"


rule embed_images:
    """The backbone pass. It reads neither labels nor the seed."""
    input:
        files=f"{WORK}/files.csv",
        weights=weights_record(config["frozen"]["backbone"]),
        after=AFTER_CHECK,
        code=library("prepare/embed_images"),
    output:
        features=f"{WORK}/features.npy",
    log:
        log_file("embed_images"),
    benchmark:
        timing("embed_images")
    conda:
        "../envs/backbone.yaml"
    threads: MANY_THREADS
    resources:
        **needs(3000, 60, 400),
    params:
        preparation=config["preparation"],
        mirror=config["frozen"]["mirror"],
        cache=CACHE,
    script:
        "../scripts/prepare/embed_images.py"


rule match_eyes:
    """Find the photographs that show one eye, from pixels alone."""
    input:
        files=f"{WORK}/files.csv",
        after=AFTER_CHECK,
        code=library("prepare/match_eyes"),
    output:
        eyes=f"{WORK}/eyes.npy",
    log:
        log_file("match_eyes"),
    benchmark:
        timing("match_eyes")
    conda:
        "../envs/analysis.yaml"
    threads: MANY_THREADS
    resources:
        **needs(2000, 20, 400),
    params:
        cache=CACHE,
    script:
        "../scripts/prepare/match_eyes.py"


rule group_images:
    """Join the photographs of one eye or one patient."""
    input:
        photographs=f"{WORK}/photographs.csv",
        eyes=f"{WORK}/eyes.npy",
        code=library("prepare/group_images"),
    output:
        groups=f"{IMAGES}/groups.csv",
        eyes=f"{WORK}/eyes.csv",
    log:
        log_file("group_images"),
    benchmark:
        timing("group_images")
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **needs(),
    script:
        "../scripts/prepare/group_images.py"


rule split_images:
    """Part the images. Each part's labels get a file of their own, and no job that chooses reads the test's."""
    input:
        photographs=f"{WORK}/photographs.csv",
        labels=f"{WORK}/labels.csv",
        groups=f"{IMAGES}/groups.csv",
        code=library("prepare/split_images"),
    output:
        split=f"{IMAGES}/{{split}}/split.csv",
        train=f"{WORK}/{{split}}/train.csv",
        test=f"{WORK}/{{split}}/test.csv",
        unlabelled=f"{WORK}/{{split}}/unlabelled.csv",
        reserved=f"{WORK}/{{split}}/reserved.csv",
    log:
        log_file("split_images/{split}"),
    benchmark:
        timing("split_images/{split}")
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **needs(),
    params:
        seed=SEED,
        test_fraction=config["test_fraction"],
        is_given=config["split_column"] is not None,
        ledgers=str(LABELLING),
    script:
        "../scripts/prepare/split_images.py"
