preset: full_epochs
datasets: [ppi_bp]
experiments: [table2, table3, table5, audit_scales, reach_steps]
floor_datasets: null
seeds: 10
folds: 10
epochs: 1500
patience: null
tune: true
tuning_seeds: 1
data_source: github
features: {width: 64, epochs: 200, lr: 0.01, edges_per_step: 32768}
dataset_settings:
  ppi_bp:
    edges: null
    subgraphs: []
    features: null
    column: {}
    format: []
    missing: []
    where: []
    unknown_nodes: error
    directed: null
    repeats: null
    covariates: []
    label: PPI-BP
    path: null
    swap_val_test: true
    groups: null
    stand_in_graph: null
  hpo_metab:
    edges: null
    subgraphs: []
    features: null
    column: {}
    format: []
    missing: []
    where: []
    unknown_nodes: error
    directed: null
    repeats: null
    covariates: []
    label: HPO-METAB
    path: null
    swap_val_test: false
    groups: null
    stand_in_graph: null
  hpo_neuro:
    edges: null
    subgraphs: []
    features: null
    column: {}
    format: []
    missing: []
    where: []
    unknown_nodes: error
    directed: null
    repeats: null
    covariates: []
    label: HPO-NEURO
    path: null
    swap_val_test: false
    groups: null
    stand_in_graph: null
  em_user:
    edges: null
    subgraphs: []
    features: null
    column: {}
    format: []
    missing: []
    where: []
    unknown_nodes: error
    directed: null
    repeats: null
    covariates: []
    label: EM-USER
    path: null
    swap_val_test: false
    groups: null
    stand_in_graph: null
  demo_communities:
    edges: null
    subgraphs: []
    features: null
    column: {}
    format: []
    missing: []
    where: []
    unknown_nodes: error
    directed: null
    repeats: null
    covariates: []
    label: Communities
    path: null
    swap_val_test: false
    groups: null
    stand_in_graph: null
  demo_mixtures:
    edges: null
    subgraphs: []
    features: null
    column: {}
    format: []
    missing: []
    where: []
    unknown_nodes: error
    directed: null
    repeats: null
    covariates: []
    label: Mixtures
    path: null
    swap_val_test: false
    groups: null
    stand_in_graph: null
  demo_ring:
    edges: null
    subgraphs: []
    features: null
    column: {}
    format: []
    missing: []
    where: []
    unknown_nodes: error
    directed: null
    repeats: null
    covariates: []
    label: Ring
    path: null
    swap_val_test: false
    groups: null
    stand_in_graph: null
method_settings:
  isnn:
    label: null
    base: null
    file: null
    implementation: null
    cost: null
    params:
      lr: {ppi_bp: 0.005, hpo_metab: 0.002, hpo_neuro: 0.002, em_user: 0.005}
      gamma: {ppi_bp: 0.01, hpo_metab: 0.001, hpo_neuro: 0.0003, em_user: 0.0003}
      inner_steps: {ppi_bp: 2, hpo_metab: 2, hpo_neuro: 3, em_user: 5}
      pairs_per_class: {ppi_bp: 50, hpo_metab: 30, hpo_neuro: 50, em_user: 20}
      pretrain_epochs: {ppi_bp: 40, hpo_metab: 90, hpo_neuro: 80, em_user: 30}
    grid:
      gamma: [0.0001, 0.001, 0.01]
      inner_steps: [1, 2, 3, 4, 5]
      feature_scale: [0.03, 0.3, 3]
  isnn_released:
    label: null
    base: null
    file: null
    implementation: null
    cost: null
    params:
      lr: {ppi_bp: 0.005, hpo_metab: 0.002, hpo_neuro: 0.002, em_user: 0.005}
      gamma: {ppi_bp: 0.01, hpo_metab: 0.001, hpo_neuro: 0.0003, em_user: 0.0003}
      inner_steps: {ppi_bp: 2, hpo_metab: 2, hpo_neuro: 3, em_user: 5}
      pairs_per_class: {ppi_bp: 50, hpo_metab: 30, hpo_neuro: 50, em_user: 20}
      pretrain_epochs: {ppi_bp: 40, hpo_metab: 90, hpo_neuro: 80, em_user: 30}
    grid: {}
  soft_ignn:
    label: null
    base: null
    file: null
    implementation: null
    cost: null
    params:
      lr: {ppi_bp: 0.005, hpo_metab: 0.002, hpo_neuro: 0.002, em_user: 0.005}
      gamma: {ppi_bp: 0.01, hpo_metab: 0.001, hpo_neuro: 0.0003, em_user: 0.0003}
      inner_steps: {ppi_bp: 2, hpo_metab: 2, hpo_neuro: 3, em_user: 5}
    grid:
      gamma: [0.0001, 0.001, 0.01]
  soft_eignn:
    label: null
    base: null
    file: null
    implementation: null
    cost: null
    params:
      lr: {ppi_bp: 0.005, hpo_metab: 0.002, hpo_neuro: 0.002, em_user: 0.005}
      gamma: {ppi_bp: 0.01, hpo_metab: 0.001, hpo_neuro: 0.0003, em_user: 0.0003}
      inner_steps: {ppi_bp: 2, hpo_metab: 2, hpo_neuro: 3, em_user: 5}
    grid:
      gamma: [0.0001, 0.001, 0.01]
  mlp:
    label: null
    base: null
    file: null
    implementation: null
    cost: null
    params:
      lr: {ppi_bp: 0.005, hpo_metab: 0.002, hpo_neuro: 0.002, em_user: 0.005}
    grid:
      lr: [0.001, 0.005, 0.02]
  gcn_plain:
    label: null
    base: null
    file: null
    implementation: null
    cost: null
    params:
      lr: {ppi_bp: 0.005, hpo_metab: 0.002, hpo_neuro: 0.002, em_user: 0.005}
      patience: 100
    grid:
      lr: [0.001, 0.005, 0.02]
  ignn_plain:
    label: null
    base: null
    file: null
    implementation: null
    cost: null
    params:
      lr: {ppi_bp: 0.005, hpo_metab: 0.002, hpo_neuro: 0.002, em_user: 0.005}
      patience: 100
    grid:
      lr: [0.001, 0.005, 0.02]
  eignn_plain:
    label: null
    base: null
    file: null
    implementation: null
    cost: null
    params:
      lr: {ppi_bp: 0.005, hpo_metab: 0.002, hpo_neuro: 0.002, em_user: 0.005}
      patience: 100
    grid:
      lr: [0.001, 0.005, 0.02]
  mlp_table:
    label: null
    base: null
    file: null
    implementation: null
    cost: null
    params: {}
    grid:
      lr: [0.001, 0.005, 0.02]
  gcn_plain_table:
    label: null
    base: null
    file: null
    implementation: null
    cost: null
    params: {}
    grid:
      lr: [0.001, 0.005, 0.02]
  ignn_plain_table:
    label: null
    base: null
    file: null
    implementation: null
    cost: null
    params: {}
    grid:
      lr: [0.001, 0.005, 0.02]
  eignn_plain_table:
    label: null
    base: null
    file: null
    implementation: null
    cost: null
    params: {}
    grid:
      lr: [0.001, 0.005, 0.02]
  sub2vec:
    label: null
    base: null
    file: null
    implementation: null
    cost: null
    params: {patience: 100}
    grid:
      lr: [0.001, 0.005, 0.02]
  glass:
    label: null
    base: null
    file: null
    implementation: null
    cost: null
    params:
      lr: {ppi_bp: 0.0005, hpo_metab: 0.001, hpo_neuro: 0.002, em_user: 0.001}
      lr_cut: {em_user: 0.7}
      layers: {ppi_bp: 2, hpo_metab: 1, hpo_neuro: 2, em_user: 1}
      aggregation: {ppi_bp: mean, hpo_metab: gcn, hpo_neuro: gcn, em_user: gcn}
      label_ratio: {ppi_bp: 0.95, hpo_metab: 0.55, hpo_neuro: 0.85, em_user: 0.75}
      batch_size: {ppi_bp: 80, hpo_metab: 59, hpo_neuro: 99, em_user: 6}
      pooling: {em_user: size}
      patience: 50
    grid:
      lr: [0.0005, 0.001, 0.002]
  ssnp:
    label: null
    base: null
    file: null
    implementation: null
    cost: null
    params:
      lr: {ppi_bp: 0.0005, hpo_metab: 0.001, hpo_neuro: 0.002, em_user: 0.001}
      lr_cut: {em_user: 0.7}
      layers: {ppi_bp: 2, hpo_metab: 1, hpo_neuro: 1, em_user: 1}
      aggregation: {ppi_bp: mean, hpo_metab: gcn, hpo_neuro: mean, em_user: gcn}
      batch_size: {em_user: 50}
      walk_length: {ppi_bp: 1, hpo_metab: 5, hpo_neuro: 1, em_user: 5}
      pooling: {ppi_bp: sum, hpo_metab: size, hpo_neuro: size, em_user: size}
      patience: null
    grid:
      lr: [0.0005, 0.001, 0.002]
  subgnn:
    label: null
    base: null
    file: null
    implementation: null
    cost: null
    params:
      channels:
        ppi_bp: [structure]
        hpo_metab: [structure]
        hpo_neuro: [structure]
        em_user: [neighborhood]
      layers: {ppi_bp: 4, hpo_metab: 4, hpo_neuro: 5, em_user: 1}
      lr: {ppi_bp: 0.00015, hpo_metab: 0.00037, hpo_neuro: 0.00095, em_user: 0.00072}
      batch_size: 128
      gradient_clip: {ppi_bp: 0.206, hpo_metab: 0.268, hpo_neuro: 0.164, em_user: 0.137}
      dropout: {ppi_bp: 0.368, hpo_metab: 0.211, hpo_neuro: 0.214, em_user: 0.003}
      second_width: {hpo_metab: 32, em_user: 32}
      structure_patches: {ppi_bp: 25, hpo_metab: 18, hpo_neuro: 43}
      lstm_layers: {ppi_bp: 2, hpo_metab: 2, hpo_neuro: 1}
      lstm_dropout: {ppi_bp: 0.235, hpo_metab: 0.099}
      neighborhood_internal: {em_user: 16}
      neighborhood_border: {em_user: 32}
      border_hops: {em_user: 2}
      patience: null
    grid:
      lr: [0.0006, 0.0012, 0.0024]
  isnn_plus:
    label: null
    base: null
    file: null
    implementation: null
    cost: null
    params: {}
    grid:
      weight_decay: [0.1, 0.3, 1]
  wlks:
    label: null
    base: null
    file: null
    implementation: null
    cost: null
    params:
      depth: {hpo_neuro: 3}
      global_weight: {hpo_metab: 0.999, hpo_neuro: 0.999, em_user: 0.9}
      unit_length: {hpo_neuro: false, em_user: false}
      c: {ppi_bp: 1.28, hpo_metab: 1.28, hpo_neuro: 0.64, em_user: 0.08}
    grid:
      c: [1.28, 2.56, 5.12]
  s2n:
    label: null
    base: null
    file: null
    implementation: null
    cost: null
    params:
      lr: {hpo_metab: 0.00136, hpo_neuro: 0.00818, em_user: 0.00944}
      max_epochs: {hpo_metab: 2500, hpo_neuro: 2500, em_user: 1200}
      threshold: {hpo_neuro: 3.75, em_user: 1.75}
      ramp: {hpo_metab: 0.5}
      layers: {hpo_metab: 1, hpo_neuro: 1}
      alpha: {hpo_metab: 0.2}
      theta: {hpo_metab: 1.0, hpo_neuro: 0.5, em_user: 0.8}
      batch_norm: {hpo_metab: false, hpo_neuro: false, em_user: false}
      skip: {hpo_metab: false, hpo_neuro: false, em_user: false}
      dropout: {hpo_metab: 0.5, hpo_neuro: 0.0, em_user: 0.2}
      edge_dropout: {hpo_metab: 0.0, em_user: 0.1}
      gradient_clip: {hpo_metab: 0.2, hpo_neuro: 0.5, em_user: 0.2}
    grid:
      lr: [0.001, 0.0025, 0.005]
  membership:
    label: null
    base: null
    file: null
    implementation: null
    cost: null
    params: {}
    grid:
      c: [1, 3, 10]
  logistic:
    label: null
    base: null
    file: null
    implementation: null
    cost: null
    params: {}
    grid:
      c: [0.01, 0.03, 0.1, 0.2, 0.3, 0.6, 1, 2, 3, 6, 10, 30, 100, 300, 1000]
      weighting: [tf_idf, size, sum]
  forest:
    label: null
    base: null
    file: null
    implementation: null
    cost: null
    params: {}
    grid:
      breadth: [0.3, 0.4, 0.5, 0.6, 0.7]
      leaf_size: [1, 2, 3, 4, 6, 8, 12, 16, 24]
experiment_settings:
  table2:
    title: null
    methods: [mlp, gcn_plain, sub2vec, glass, subgnn, ssnp, ignn_plain, eignn_plain,
      soft_ignn, soft_eignn, isnn]
    extra_rows: []
    datasets: null
    fixed_datasets: null
    on_floor_datasets: false
    prefers_known_datasets: false
    metrics: [micro_f1]
    sweep: {}
    params: {}
    grid: {}
    seeds: null
    epochs: null
    timed: false
    shuffled_control: false
    control_seeds: null
    cross_validated: false
    seeds_per_fold: 1
    redrawn_on: null
    chooses_threshold: false
    fewer_folds: {}
    untuned: null
    open: true
  table3:
    title: null
    methods: [mlp, gcn_plain, sub2vec, glass, subgnn, ssnp, ignn_plain, eignn_plain,
      soft_ignn, soft_eignn, isnn]
    extra_rows: []
    datasets: null
    fixed_datasets: null
    on_floor_datasets: false
    prefers_known_datasets: false
    metrics: [auroc]
    sweep: {}
    params: {}
    grid: {}
    seeds: null
    epochs: null
    timed: false
    shuffled_control: false
    control_seeds: null
    cross_validated: false
    seeds_per_fold: 1
    redrawn_on: null
    chooses_threshold: false
    fewer_folds: {}
    untuned: null
    open: true
  table4:
    title: null
    methods: [isnn_position, isnn_structure, isnn_neighborhood, isnn_random, isnn_empty]
    extra_rows: []
    datasets: [hpo_metab]
    fixed_datasets: null
    on_floor_datasets: false
    prefers_known_datasets: false
    metrics: [micro_f1, auroc]
    sweep: {}
    params: {}
    grid: {}
    seeds: 3
    epochs: null
    timed: false
    shuffled_control: false
    control_seeds: null
    cross_validated: false
    seeds_per_fold: 1
    redrawn_on: null
    chooses_threshold: false
    fewer_folds: {}
    untuned: null
    open: false
  table5:
    title: null
    methods: [ssnp, ignn_plain, eignn_plain, eignn_iterated, isnn]
    extra_rows: []
    datasets: [ppi_bp, hpo_neuro, hpo_metab, em_user]
    fixed_datasets: null
    on_floor_datasets: false
    prefers_known_datasets: false
    metrics: [seconds]
    sweep: {}
    params: {}
    grid: {}
    seeds: 5
    epochs: 300
    timed: true
    shuffled_control: false
    control_seeds: null
    cross_validated: false
    seeds_per_fold: 1
    redrawn_on: null
    chooses_threshold: false
    fewer_folds: {}
    untuned: [ssnp, ignn_plain, eignn_plain, eignn_iterated, isnn]
    open: false
  table6:
    title: null
    methods: [subgnn, subgnn_random]
    extra_rows: []
    datasets: [ppi_bp, hpo_metab, hpo_neuro, em_user]
    fixed_datasets: null
    on_floor_datasets: false
    prefers_known_datasets: false
    metrics: [micro_f1]
    sweep: {}
    params: {}
    grid: {}
    seeds: 3
    epochs: null
    timed: false
    shuffled_control: false
    control_seeds: null
    cross_validated: false
    seeds_per_fold: 1
    redrawn_on: null
    chooses_threshold: false
    fewer_folds: {}
    untuned: null
    open: false
  table7:
    title: null
    methods: [isnn_random, isnn_class_random, isnn_star, isnn]
    extra_rows: []
    datasets: [hpo_metab, ppi_bp]
    fixed_datasets: null
    on_floor_datasets: false
    prefers_known_datasets: false
    metrics: [micro_f1, auroc]
    sweep: {}
    params: {}
    grid: {}
    seeds: 3
    epochs: null
    timed: false
    shuffled_control: false
    control_seeds: null
    cross_validated: false
    seeds_per_fold: 1
    redrawn_on: null
    chooses_threshold: false
    fewer_folds: {}
    untuned: null
    open: false
  table8:
    title: null
    methods: [isnn]
    extra_rows: []
    datasets: [ppi_bp]
    fixed_datasets: null
    on_floor_datasets: false
    prefers_known_datasets: false
    metrics: [micro_f1]
    sweep:
      gamma: [0.001, 0.01, 0.05, 0.1, 0.5, 1]
    params: {}
    grid: {}
    seeds: 3
    epochs: null
    timed: false
    shuffled_control: false
    control_seeds: null
    cross_validated: false
    seeds_per_fold: 1
    redrawn_on: null
    chooses_threshold: false
    fewer_folds: {}
    untuned: null
    open: false
  table9:
    title: null
    methods: [isnn]
    extra_rows: []
    datasets: [em_user]
    fixed_datasets: null
    on_floor_datasets: false
    prefers_known_datasets: false
    metrics: [micro_f1]
    sweep:
      gamma: [0.001, 0.01, 0.05, 0.1, 0.5, 1]
    params: {}
    grid: {}
    seeds: 3
    epochs: null
    timed: false
    shuffled_control: false
    control_seeds: null
    cross_validated: false
    seeds_per_fold: 1
    redrawn_on: null
    chooses_threshold: false
    fewer_folds: {}
    untuned: null
    open: false
  figure4:
    title: null
    methods: [soft_ignn, soft_eignn]
    extra_rows: []
    datasets: [hpo_metab, ppi_bp]
    fixed_datasets: null
    on_floor_datasets: false
    prefers_known_datasets: false
    metrics: [micro_f1]
    sweep:
      gamma: [0.0001, 0.001, 0.01, 0.1, 1]
    params: {}
    grid: {}
    seeds: 3
    epochs: null
    timed: false
    shuffled_control: false
    control_seeds: null
    cross_validated: false
    seeds_per_fold: 1
    redrawn_on: null
    chooses_threshold: false
    fewer_folds: {}
    untuned: null
    open: false
  audit:
    title: null
    methods: [isnn_released, isnn_released_train_labels, isnn_released_empty, isnn_all_labels,
      isnn, isnn_empty]
    extra_rows: []
    datasets: [ppi_bp, hpo_metab, hpo_neuro, em_user]
    fixed_datasets: null
    on_floor_datasets: false
    prefers_known_datasets: false
    metrics: [micro_f1, auroc]
    sweep: {}
    params: {}
    grid: {}
    seeds: null
    epochs: null
    timed: false
    shuffled_control: true
    control_seeds: 3
    cross_validated: false
    seeds_per_fold: 1
    redrawn_on: null
    chooses_threshold: false
    fewer_folds: {}
    untuned: null
    open: false
  k_sweep:
    title: ISNN against the number of inner steps, K
    methods: [isnn]
    extra_rows: []
    datasets: null
    fixed_datasets: null
    on_floor_datasets: false
    prefers_known_datasets: false
    metrics: [micro_f1]
    sweep:
      inner_steps: [1, 2, 3, 4, 5]
    params: {}
    grid: {}
    seeds: 3
    epochs: null
    timed: false
    shuffled_control: false
    control_seeds: null
    cross_validated: false
    seeds_per_fold: 1
    redrawn_on: null
    chooses_threshold: false
    fewer_folds: {}
    untuned: null
    open: false
  audit_scales:
    title: null
    methods: [isnn_released, isnn_released_train_labels, isnn_released_empty]
    extra_rows: []
    datasets: [ppi_bp]
    fixed_datasets: null
    on_floor_datasets: false
    prefers_known_datasets: false
    metrics: [micro_f1, auroc]
    sweep:
      feature_scale: [0.03, 0.3, 3]
    params: {}
    grid: {}
    seeds: 3
    epochs: null
    timed: false
    shuffled_control: false
    control_seeds: null
    cross_validated: false
    seeds_per_fold: 1
    redrawn_on: null
    chooses_threshold: false
    fewer_folds: {}
    untuned: null
    open: false
  rivals:
    title: null
    methods: [membership, wlks, s2n, glass, ssnp, isnn, isnn_plus]
    extra_rows: []
    datasets: null
    fixed_datasets: null
    on_floor_datasets: false
    prefers_known_datasets: false
    metrics: [micro_f1, auroc]
    sweep: {}
    params: {}
    grid: {}
    seeds: null
    epochs: null
    timed: false
    shuffled_control: false
    control_seeds: null
    cross_validated: false
    seeds_per_fold: 1
    redrawn_on: null
    chooses_threshold: false
    fewer_folds: {}
    untuned: null
    open: false
  cv:
    title: null
    methods: [mlp, gcn_plain, sub2vec, glass, subgnn, ssnp, ignn_plain, eignn_plain,
      soft_ignn, soft_eignn, isnn, isnn_position, isnn_neighborhood, isnn_structure,
      isnn_random, isnn_class_random, isnn_star, isnn_empty, membership, wlks, s2n,
      isnn_plus]
    extra_rows: []
    datasets: null
    fixed_datasets: null
    on_floor_datasets: false
    prefers_known_datasets: false
    metrics: [micro_f1, auroc]
    sweep: {}
    params: {}
    grid: {}
    seeds: null
    epochs: null
    timed: false
    shuffled_control: false
    control_seeds: null
    cross_validated: true
    seeds_per_fold: 1
    redrawn_on: null
    chooses_threshold: false
    fewer_folds: {}
    untuned: null
    open: true
  cv_edges:
    title: null
    methods: [isnn, isnn_position, isnn_neighborhood, isnn_structure, isnn_random,
      isnn_class_random, isnn_star, isnn_empty]
    extra_rows: []
    datasets: [ppi_bp]
    fixed_datasets: null
    on_floor_datasets: false
    prefers_known_datasets: false
    metrics: [micro_f1, auroc]
    sweep: {}
    params: {select_from: 200}
    grid: {}
    seeds: null
    epochs: null
    timed: false
    shuffled_control: false
    control_seeds: null
    cross_validated: true
    seeds_per_fold: 1
    redrawn_on: null
    chooses_threshold: false
    fewer_folds: {}
    untuned: [isnn]
    open: false
  cv_edges_again:
    title: null
    methods: [isnn, isnn_position, isnn_neighborhood, isnn_structure, isnn_random,
      isnn_empty]
    extra_rows: []
    datasets: [ppi_bp]
    fixed_datasets: null
    on_floor_datasets: false
    prefers_known_datasets: false
    metrics: [micro_f1, auroc]
    sweep: {}
    params: {select_from: 200}
    grid: {}
    seeds: null
    epochs: null
    timed: false
    shuffled_control: false
    control_seeds: null
    cross_validated: true
    seeds_per_fold: 10
    redrawn_on: null
    chooses_threshold: false
    fewer_folds: {}
    untuned: [isnn]
    open: false
  cv_gamma:
    title: null
    methods: [isnn, soft_ignn, soft_eignn]
    extra_rows: []
    datasets: [ppi_bp]
    fixed_datasets: null
    on_floor_datasets: false
    prefers_known_datasets: false
    metrics: [micro_f1]
    sweep:
      gamma: [0.01, 1]
    params: {}
    grid: {}
    seeds: null
    epochs: null
    timed: false
    shuffled_control: false
    control_seeds: null
    cross_validated: true
    seeds_per_fold: 1
    redrawn_on: null
    chooses_threshold: false
    fewer_folds: {}
    untuned: null
    open: false
  reach:
    title: null
    methods: [mlp, gcn_plain, sub2vec, glass, subgnn, ssnp, ignn_plain, eignn_plain,
      soft_ignn, soft_eignn, isnn, isnn_empty]
    extra_rows:
    - method: label_propagation
      params: {}
      data: null
      grid: {}
      seeds_per_fold: null
    - method: feature_propagation
      params: {}
      data: null
      grid: {}
      seeds_per_fold: null
    - method: isnn
      params: {gamma: 0.001}
      data: null
      grid: null
      seeds_per_fold: null
    - method: isnn
      params: {gamma: 0.1}
      data: null
      grid: null
      seeds_per_fold: null
    - method: isnn
      params: {gamma: 1}
      data: null
      grid: null
      seeds_per_fold: null
    datasets: null
    fixed_datasets: [reach_feature_1, reach_feature_2, reach_feature_4, reach_feature_8,
      reach_feature_16, reach_feature_32, reach_subgraph_1, reach_subgraph_2, reach_subgraph_4,
      reach_subgraph_8, reach_subgraph_16, reach_subgraph_32]
    on_floor_datasets: false
    prefers_known_datasets: false
    metrics: [micro_f1]
    sweep: {}
    params: {patience: 300, lr: 0.005}
    grid:
      feature_scale: [0.03, 1]
    seeds: 5
    epochs: 300
    timed: false
    shuffled_control: false
    control_seeds: null
    cross_validated: false
    seeds_per_fold: 1
    redrawn_on: null
    chooses_threshold: false
    fewer_folds: {}
    untuned: null
    open: false
  reach_steps:
    title: null
    methods: [isnn]
    extra_rows:
    - method: isnn
      params: {inner_steps: 5}
      data: null
      grid: null
      seeds_per_fold: null
    - method: isnn
      params: {inner_steps: 20}
      data: null
      grid: null
      seeds_per_fold: null
    - method: soft_eignn
      params: {inner_steps: 20}
      data: null
      grid: null
      seeds_per_fold: null
    - method: isnn_solved
      params: {max_epochs: 300}
      data: null
      grid:
        feature_scale: [0.03, 1]
      seeds_per_fold: null
    datasets: null
    fixed_datasets: [reach_feature_2, reach_feature_4, reach_subgraph_4, reach_subgraph_8]
    on_floor_datasets: false
    prefers_known_datasets: false
    metrics: [micro_f1]
    sweep: {}
    params: {patience: 1500, lr: 0.005}
    grid:
      gamma: [0.01, 1]
    seeds: 3
    epochs: null
    timed: false
    shuffled_control: false
    control_seeds: null
    cross_validated: false
    seeds_per_fold: 1
    redrawn_on: null
    chooses_threshold: false
    fewer_folds: {}
    untuned: null
    open: false
  graph_controls:
    title: null
    methods: [isnn, soft_ignn, soft_eignn, ignn_plain_table, eignn_plain_table]
    extra_rows:
    - method: isnn
      params: {gamma: 1.0e-08}
      data: null
      grid: null
      seeds_per_fold: null
    - method: isnn
      params: {}
      data: rewired
      grid: null
      seeds_per_fold: null
    - method: mlp
      params: {}
      data: null
      grid: null
      seeds_per_fold: 1
    - method: mlp_table
      params: {}
      data: null
      grid: null
      seeds_per_fold: 1
    - method: gcn_plain
      params: {}
      data: null
      grid: null
      seeds_per_fold: 1
    - method: gcn_plain_table
      params: {}
      data: null
      grid: null
      seeds_per_fold: 1
    - method: ignn_plain
      params: {}
      data: null
      grid: null
      seeds_per_fold: 1
    - method: eignn_plain
      params: {}
      data: null
      grid: null
      seeds_per_fold: 1
    datasets: [ppi_bp]
    fixed_datasets: null
    on_floor_datasets: false
    prefers_known_datasets: false
    metrics: [micro_f1]
    sweep: {}
    params: {}
    grid: {}
    seeds: null
    epochs: null
    timed: false
    shuffled_control: false
    control_seeds: null
    cross_validated: true
    seeds_per_fold: 3
    redrawn_on: null
    chooses_threshold: false
    fewer_folds: {}
    untuned: null
    open: false
  pbgd:
    title: null
    methods: [isnn, isnn_vpbgd, isnn_traced]
    extra_rows:
    - method: isnn_vpbgd
      params: {trace: true}
      data: null
      grid: null
      seeds_per_fold: null
    datasets: [ppi_bp]
    fixed_datasets: null
    on_floor_datasets: false
    prefers_known_datasets: false
    metrics: [micro_f1]
    sweep: {}
    params: {}
    grid: {}
    seeds: 5
    epochs: 300
    timed: true
    shuffled_control: false
    control_seeds: null
    cross_validated: false
    seeds_per_fold: 1
    redrawn_on: null
    chooses_threshold: false
    fewer_folds: {}
    untuned: [isnn]
    open: false
  growth:
    title: null
    methods: [isnn, gcn_plain]
    extra_rows: []
    datasets: null
    fixed_datasets: [growth_base, growth_nodes_3, growth_nodes_10, growth_edges_3,
      growth_edges_10, growth_subgraphs_3, growth_subgraphs_10]
    on_floor_datasets: false
    prefers_known_datasets: false
    metrics: [micro_f1]
    sweep: {}
    params: {}
    grid: {}
    seeds: 5
    epochs: 30
    timed: true
    shuffled_control: false
    control_seeds: null
    cross_validated: false
    seeds_per_fold: 1
    redrawn_on: null
    chooses_threshold: false
    fewer_folds: {}
    untuned: [isnn, gcn_plain]
    open: false
  floor:
    title: null
    methods: [membership]
    extra_rows:
    - method: mlp
      params: {}
      data: glass_features
      grid:
        lr: [0.001, 0.005, 0.02]
        feature_scale: [0.03, 0.3, 3]
      seeds_per_fold: null
    - method: auto
      params: {}
      data: glass_features
      grid: {}
      seeds_per_fold: null
    datasets: null
    fixed_datasets: null
    on_floor_datasets: true
    prefers_known_datasets: false
    metrics: [micro_f1, auroc]
    sweep: {}
    params: {}
    grid:
      c: [0.003, 0.006, 0.01, 0.02, 0.03, 0.06, 0.1, 0.2, 0.3, 0.6, 1, 2, 3, 10, 30]
      pooling: [sum, size, mean]
    seeds: 3
    epochs: null
    timed: false
    shuffled_control: false
    control_seeds: null
    cross_validated: false
    seeds_per_fold: 1
    redrawn_on: null
    chooses_threshold: false
    fewer_folds: {}
    untuned: null
    open: false
  plus_ablation:
    title: null
    methods: [isnn_plus, isnn_plus_no_spreading, isnn_plus_one_alpha, isnn_plus_no_membership,
      isnn_plus_plain_sums, isnn_plus_no_landmarks, isnn_plus_no_shapes]
    extra_rows: []
    datasets: [ppi_bp]
    fixed_datasets: null
    on_floor_datasets: false
    prefers_known_datasets: false
    metrics: [micro_f1, auroc]
    sweep: {}
    params: {}
    grid: {}
    seeds: null
    epochs: null
    timed: false
    shuffled_control: false
    control_seeds: null
    cross_validated: true
    seeds_per_fold: 1
    redrawn_on: null
    chooses_threshold: false
    fewer_folds: {}
    untuned: [isnn_plus]
    open: false
