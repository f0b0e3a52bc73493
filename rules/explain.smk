rule draw_heat_maps:
    """Figures 4 and 5: Grad-CAM on test photographs, from the model as it was saved."""
    input:
        model=f"{IMAGES}/model",
        cohort=CATALOGUE,
        test=f"{WORK}/{HEADLINE}/test.csv",
    output:
        figure4=f"{IMAGES}/patient_data/figure4.png",
        figure5=f"{IMAGES}/patient_data/figure5.png",
        for_print=multiext(f"{IMAGES}/patient_data/figure", "4.pdf", "5.pdf"),
    log:
        log_file("draw_heat_maps"),
    benchmark:
        timing("draw_heat_maps")
    conda:
        SCORING_ENV
    threads: 1
    resources:
        **needs(3000),
    params:
        **rests_on(
            "explain/draw_heat_maps",
            "heat_maps",
            "report.names",
            "weights_dir",
            "cache_dir",
            "seed",
        ),
    script:
        "../scripts/explain/draw_heat_maps.py"
