"""Deep-ReAP and the Debrecen study, as a library that never imports Snakemake."""

__version__ = "0.1.0"
