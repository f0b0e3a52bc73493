SHEETS = [each.sheet for each in SETTINGS.named_sheets()]
if SETTINGS.labels is None:
    NAMES = listing.files_under(str(SETTINGS.images), listing.SHEET_ENDINGS)
    SHEETS = [f"{SETTINGS.images}/{name}" for name in NAMES]
# Long work waits for the check, but is not redone when only labels change.
AFTER_CHECK = ancient(f"{WORK}/checked/counts.json")


rule read_label_sheet:
    """Read the sheet, the graded batches and the store, and show how each column was read."""
    input:
        source=f"{WORK}/source.json",
        sheets=SHEETS,
        graded=GRADED,
    output:
        cohort=f"{WORK}/draft/cohort.json",
        notes=f"{WORK}/draft/notes.json",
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
        **rests_on("prepare/read_label_sheet", *ReadingSettings.model_fields),
        # A corrected sheet may have an older date than the one that it replaces.
        contents=list(map(file_digest, SHEETS + GRADED)),
        # The store is no input: it may grow while the study runs.
        folder=str(LABELLING),
        stored=STORE_STAMP,
    script:
        "../scripts/prepare/read_label_sheet.py"


rule prepare_images:
    """Decode each image once: crop, pad and resize it, and find its keypoints."""
    input:
        source=f"{WORK}/source.json",
        after=ancient(f"{WORK}/draft/notes.json"),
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
        **rests_on("prepare/prepare_images", "preparation", "cache_dir"),
    script:
        "../scripts/prepare/prepare_images.py"


rule check_images:
    """List every missing or unreadable file and every conflicting row."""
    input:
        files=f"{WORK}/files.csv",
        cohort=f"{WORK}/draft/cohort.json",
        notes=f"{WORK}/draft/notes.json",
    output:
        cohort=f"{WORK}/checked/cohort.json",
        counts=f"{WORK}/checked/counts.json",
        reading=f"{IMAGES}/reading.csv",
        left_out=f"{IMAGES}/left_out.csv",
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
        **rests_on("prepare/check_images", "skip_problems"),
    script:
        "../scripts/prepare/check_images.py"


rule match_eyes:
    """Find the photographs that show one eye, from pixels alone."""
    input:
        files=f"{WORK}/files.csv",
        after=AFTER_CHECK,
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
        **rests_on("prepare/match_eyes", "cache_dir"),
    script:
        "../scripts/prepare/match_eyes.py"


rule group_images:
    """Join the photographs of one eye or one patient."""
    input:
        cohort=f"{WORK}/checked/cohort.json",
        files=f"{WORK}/files.csv",
        eyes=f"{WORK}/eyes.npy",
    output:
        groups=f"{IMAGES}/groups.csv",
        cohort=COHORT,
        catalogue=CATALOGUE,
    log:
        log_file("group_images"),
    benchmark:
        timing("group_images")
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **needs(),
    params:
        **rests_on("prepare/group_images"),
    script:
        "../scripts/prepare/group_images.py"


rule check_sites:
    """Make sure that each site can be held out. Its priority puts it before the backbone pass."""
    input:
        cohort=COHORT,
    output:
        note=f"{WORK}/sites.txt",
    log:
        log_file("check_sites"),
    benchmark:
        timing("check_sites")
    priority: 1
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **needs(),
    params:
        **rests_on("prepare/check_sites"),
    script:
        "../scripts/prepare/check_sites.py"


rule split_images:
    """Part the images. Each part's labels get a file of their own, and no job that chooses reads the test's."""
    input:
        cohort=COHORT,
    output:
        split=f"{IMAGES}/{{split}}/split.csv",
        parts=f"{WORK}/{{split}}/parts.csv",
        train=f"{WORK}/{{split}}/train.csv",
        test=f"{WORK}/{{split}}/test.csv",
        unlabelled=f"{WORK}/{{split}}/unlabelled.csv",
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
        **rests_on("prepare/split_images", "seed", "test_fraction"),
        ledgers=str(LABELLING),
    script:
        "../scripts/prepare/split_images.py"
