# Eleven methods on ten datasets, in cross-validation. docs/benchmark.md gives the source of each setting.
datasets: [ppi_bp, docred, diseases, tcga, wikispeedia, cirrhosis, density, cut_ratio, coreness, component]
experiments: [benchmark]
patience: 100
tune: true
# On PPI-BP, every setting is that of the reference run, so that the two share their runs.
method_settings:
  isnn:
    params:
      patience:
        {density: 50, cut_ratio: 50, coreness: 50, component: 50, docred: 50, diseases: 50, ppi_bp: 100,
         tcga: 50, wikispeedia: 50, cirrhosis: 50}
    grid: {gamma: [0.0001, 0.001, 0.01]}
  isnn_plus: {grid: {weight_decay: [0.1, 0.3, 1]}}
  membership: {grid: {c: [1, 3, 10]}}
  logistic: {grid: {c: [1, 10, 100]}}
  forest: {params: {trees: 100}, grid: {leaf_size: [1, 2, 4]}}
  glass:
    params:
      node_features: &constant {density: constant, cut_ratio: constant, coreness: constant, component: constant}
      aggregation: &sum {density: sum, cut_ratio: sum, coreness: sum, component: sum}
      width: &width {density: 8, cut_ratio: 8, coreness: 20, component: 17}
      dropout: &dropout {density: 0, cut_ratio: 0.3, coreness: 0.05, component: 0}
      lr: &lr {density: 0.001, cut_ratio: 0.01, coreness: 0.0067, component: 0.001}
      lr_cut: &lr_cut {density: 0.9, cut_ratio: 0.9, coreness: 0.9, component: 0.7}
      layers: {density: 1, cut_ratio: 1, coreness: 2, component: 1}
      batch_size: {density: 2, cut_ratio: 3, coreness: 2, component: 8}
      pooling: {density: size, cut_ratio: mean, coreness: mean, component: sum}
      label_ratio: {density: 1, cut_ratio: 0.75, coreness: 1, component: 0.9}
      select_from: {density: 17, cut_ratio: 25, coreness: 19, component: 25}
      patience:
        {density: 25, cut_ratio: 25, coreness: 25, component: 25, docred: 5, diseases: 15, ppi_bp: 20,
         tcga: 5, wikispeedia: 3, cirrhosis: 15}
    grid: &encoder_grid
      lr:
        {docred: &many [0.001, 0.002, 0.005], diseases: &few [0.002, 0.005, 0.01], ppi_bp: [0.0005, 0.001, 0.002],
         tcga: *many, wikispeedia: *many, cirrhosis: *few}
  ssnp:
    params:
      node_features: *constant
      aggregation: *sum
      width: *width
      dropout: *dropout
      lr: *lr
      lr_cut: *lr_cut
      layers: {density: 3, cut_ratio: 1, coreness: 3, component: 1}
      batch_size: {density: 15, cut_ratio: 10, coreness: 20, component: 8}
      pooling: {density: size, cut_ratio: size, coreness: size, component: size}
      select_from: {density: 40, cut_ratio: 40, coreness: 40, component: 25}
      patience:
        {density: 30, cut_ratio: 30, coreness: 30, component: 25, docred: 10, diseases: 20, ppi_bp: 100,
         tcga: 10, wikispeedia: 5, cirrhosis: 20}
    grid: *encoder_grid
  wlks:
    params:
      depth: {density: 3, cut_ratio: 3, coreness: 3, component: 3}
    grid:
      c:
        {density: &c [0.1, 1.28], cut_ratio: *c, coreness: *c, component: *c,
         docred: &c3 [1.28, 2.56, 5.12], diseases: *c3, ppi_bp: *c3, tcga: *c3, wikispeedia: *c3, cirrhosis: *c3}
      global_weight: {density: &weights [0.01, 0.99], cut_ratio: *weights, coreness: *weights, component: *weights}
      unit_length: {density: &both [false, true], cut_ratio: *both, coreness: *both, component: *both}
  s2n:
    params:
      constant_features: {density: 0.015625, cut_ratio: 0.015625, coreness: 1, component: 1}
      weighs_by_degree: {density: true, cut_ratio: true}
      max_epochs: {density: 650, cut_ratio: 650, coreness: 650, component: 650}
      lr: {density: 0.00689, cut_ratio: 0.0016, coreness: 0.00093, component: 0.006}
      threshold: {density: 2.5, cut_ratio: 3.5, coreness: 1, component: 1.5}
      ramp: {density: 1.5, cut_ratio: 1, coreness: 1.5, component: 2}
      alpha: {density: 0.1, cut_ratio: 0.6, coreness: 0.2, component: 0.6}
      theta: {density: 0.1, cut_ratio: 0.3, coreness: 1.8, component: 1.1}
      batch_norm: {density: false, cut_ratio: false, coreness: false, component: false}
      skip: {density: false, component: false}
      dropout: {density: 0.2, cut_ratio: 0, coreness: 0, component: 0.5}
      edge_dropout: {component: 0.2}
      gradient_clip: {density: 0.2, coreness: 0.4}
    grid:
      lr:
        {docred: &rates [0.001, 0.0025, 0.005], diseases: *rates, ppi_bp: *rates,
         tcga: *rates, wikispeedia: *rates, cirrhosis: *rates}
experiment_settings:
  benchmark:
    methods: [auto, isnn_plus, isnn, glass, ssnp, wlks, s2n, membership, logistic, forest, majority]
    metrics: [micro_f1, auroc]
    cross_validated: true
    chooses_threshold: true
    fewer_folds: {glass: &slow {wikispeedia: 2}, wlks: *slow, s2n: *slow}
    open: true
    prefers_known_datasets: true
