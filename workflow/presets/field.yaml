# The protocol of SubGNN and GLASS, whose table sets our runs beside published ones. The settings are the benchmark's.
extends: benchmark
datasets: [ppi_bp, density, cut_ratio, coreness, component]
experiments: [field]
experiment_settings:
  field:
    methods: [auto, isnn_plus, isnn, glass, wlks]
    metrics: [micro_f1, auroc]
    redrawn_on: [density, cut_ratio, coreness, component]
    open: true
    prefers_known_datasets: true
