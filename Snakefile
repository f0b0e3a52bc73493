from snakemake.utils import min_version

min_version("9.0")


report: "rules/captions/workflow.rst"


include: "rules/common.smk"
include: "rules/learner.smk"
include: "rules/containers.smk"
include: "rules/fetch.smk"
include: "rules/prepare.smk"
include: "rules/embed.smk"
include: "rules/sweep.smk"
include: "rules/spread.smk"
include: "rules/refine.smk"
include: "rules/keep.smk"
include: "rules/labelling.smk"
include: "rules/explain.smk"
include: "rules/table.smk"
include: "rules/score.smk"
include: "rules/report.smk"


onstart:
    from deepreap.cache import keep_to_owner

    make_private(Path(SETTINGS.cache_dir))
    # These hold photographs, and what was derived from them.
    for folder in (WORK, f"{IMAGES}/patient_data") if "images" in STUDIES else ():
        keep_to_owner(Path(folder))


onerror:
    repeat_errors()


rule all:
    """The studies that have data, and the report."""
    default_target: True
    input:
        IMAGE_RESULTS if "images" in STUDIES else [],
        TABLE_RESULTS if "table" in STUDIES else [],
        rules.write_report.output,


rule image_study:
    input:
        IMAGE_RESULTS,
        rules.write_report.output if STUDIES == ["images"] else [],


rule table_study:
    input:
        TABLE_RESULTS,
        rules.write_report.output if STUDIES == ["table"] else [],


rule label_plan:
    """Export the next batch for a grader. It needs no labels."""
    input:
        f"{IMAGES}/label_plan.txt",


rule test_batch:
    """Export a random batch that enlarges the test part."""
    input:
        f"{IMAGES}/test_batch.txt",


rule fetch:
    """Download all that the studies need, so that no later job uses the network."""
    input:
        IMAGE_SOURCES if "images" in STUDIES else [],
        rules.fetch_table.output if "table" in STUDIES else [],
