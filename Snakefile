from snakemake.utils import min_version

min_version("9.0")


include: "rules/common.smk"


for part in ("fetch", "table"):
    if (ROOT / f"rules/{part}.smk").exists():

        include: f"rules/{part}.smk"
