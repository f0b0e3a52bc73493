"""Deep-ReAP and the Debrecen study, as a library that never imports Snakemake."""
