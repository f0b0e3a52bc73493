rule draw_heat_maps:
    """Figures 4 and 5: Grad-CAM on test photographs, from the model as it was saved."""
    input:
        model=f"{IMAGES}/model",
        source=f"{WORK}/source.json",
        photographs=f"{WORK}/photographs.csv",
        test=f"{WORK}/{HEADLINE}/test.csv",
        code=library("explain/draw_heat_maps"),
    output:
        figure4=f"{IMAGES}/patient_data/figure4.png",
        figure5=f"{IMAGES}/patient_data/figure5.png",
        pdfs=multiext(f"{IMAGES}/patient_data/figure", "4.pdf", "5.pdf"),
    log:
        log_file("draw_heat_maps"),
    benchmark:
        timing("draw_heat_maps")
    conda:
        EXPLAINING_ENV
    threads: 1
    resources:
        **needs(3000),
    params:
        shown=config["heat_maps"],
        weights_dir=config["weights_dir"],
        cache=CACHE,
        seed=SEED,
    script:
        "../scripts/explain/draw_heat_maps.py"
