# The paper's protocol. A preset from workflow/presets/ is laid over this file, and --configfile and --config
# over that. docs/configuration.md describes every key.

preset: paper
datasets: [ppi_bp, hpo_metab, hpo_neuro, em_user]
floor_datasets: null
methods: null  # all
experiments: [table2, table3, table4, table5, table6, table7, table8, table9, figure4, audit]  # or all
seeds: 10
folds: 10
epochs: 1500
patience: null
tune: false
tuning_seeds: 1

data_source: github
data_mirror: null
upstream_archive: null
records: null  # records/<preset>
reuse: null
confirm: false  # whether `prune` deletes what it lists

device: auto
threads: 1
checkpoint_seconds: 60
saved_models: 1
cuda_graph: false
slurm_partition: null
slurm_gpu_partition: null  # slurm_partition
slurm_account: null
slurm_gres: null  # such as gpu:a100:1, in place of --gpus=1

features: {width: 64, epochs: 200, lr: 0.01, edges_per_step: 32768}

dataset_settings:
  # The published loaders swap the two splits when validation is the smaller, which it is only here.
  ppi_bp: {label: PPI-BP, swap_val_test: true}
  hpo_metab: {label: HPO-METAB}
  hpo_neuro: {label: HPO-NEURO}
  em_user: {label: EM-USER}
  demo_communities: {label: Communities}
  demo_mixtures: {label: Mixtures}
  demo_ring: {label: Ring}

# A value is one for all datasets, or a mapping with one for each. Those here are each method's authors'.
# With `tune: true`, a grid's best point on validation replaces them. Every grid has 45 points.
method_settings:
  isnn:
    params: &released
      lr: &lr {ppi_bp: 0.005, hpo_metab: 0.002, hpo_neuro: 0.002, em_user: 0.005}
      gamma: &gamma {ppi_bp: 0.01, hpo_metab: 0.001, hpo_neuro: 0.0003, em_user: 0.0003}
      inner_steps: &inner_steps {ppi_bp: 2, hpo_metab: 2, hpo_neuro: 3, em_user: 5}
      pairs_per_class: {ppi_bp: 50, hpo_metab: 30, hpo_neuro: 50, em_user: 20}
      pretrain_epochs: {ppi_bp: 40, hpo_metab: 90, hpo_neuro: 80, em_user: 30}
    grid: &bilevel_grid
      gamma: [0.0001, 0.001, 0.01]
      inner_steps: [1, 2, 3, 4, 5]
      feature_scale: &scales [0.03, 0.3, 3]
  isnn_released:
    params: *released
  soft_ignn: &soft
    params: {lr: *lr, gamma: *gamma, inner_steps: *inner_steps}
    grid: *bilevel_grid
  soft_eignn: *soft
  mlp: &plain
    params: {lr: *lr}
    grid: &plain_grid
      lr: &rates [0.0005, 0.001, 0.002, 0.005, 0.01]
      weight_decay: &decays [0, 0.00001, 0.001]
      feature_scale: *scales
  gcn_plain: *plain
  ignn_plain: *plain
  eignn_plain: *plain
  mlp_table: &own_tuning {grid: *plain_grid}
  gcn_plain_table: *own_tuning
  ignn_plain_table: *own_tuning
  eignn_plain_table: *own_tuning
  sub2vec:
    grid: {lr: *rates, weight_decay: *decays, walks: [10, 50, 250]}
  glass:
    params:
      lr: &encoder_lr {ppi_bp: 0.0005, hpo_metab: 0.001, hpo_neuro: 0.002, em_user: 0.001}
      lr_cut: &lr_cut {em_user: 0.7}
      layers: {ppi_bp: 2, hpo_metab: 1, hpo_neuro: 2, em_user: 1}
      aggregation: {ppi_bp: mean, hpo_metab: gcn, hpo_neuro: gcn, em_user: gcn}
      label_ratio: {ppi_bp: 0.95, hpo_metab: 0.55, hpo_neuro: 0.85, em_user: 0.75}
      batch_size: {ppi_bp: 80, hpo_metab: 59, hpo_neuro: 99, em_user: 6}
      pooling: {em_user: size}
    grid: {lr: *rates, label_ratio: [0.55, 0.75, 0.95], feature_scale: *scales}
  ssnp:
    params:
      lr: *encoder_lr
      lr_cut: *lr_cut
      layers: {ppi_bp: 2, hpo_metab: 1, hpo_neuro: 1, em_user: 1}
      aggregation: {ppi_bp: mean, hpo_metab: gcn, hpo_neuro: mean, em_user: gcn}
      batch_size: {em_user: 50}
      walk_length: {ppi_bp: 1, hpo_metab: 5, hpo_neuro: 1, em_user: 5}
      pooling: {ppi_bp: sum, hpo_metab: size, hpo_neuro: size, em_user: size}
    grid: {lr: *rates, walk_length: [1, 2, 5], feature_scale: *scales}
  subgnn:
    params:
      channels: {ppi_bp: [structure], hpo_metab: [structure], hpo_neuro: [structure], em_user: [neighborhood]}
      layers: {ppi_bp: 4, hpo_metab: 4, hpo_neuro: 5, em_user: 1}
      lr: {ppi_bp: 0.00015, hpo_metab: 0.00037, hpo_neuro: 0.00095, em_user: 0.00072}
      batch_size: {ppi_bp: 32, hpo_metab: 64, hpo_neuro: 128, em_user: 32}
      gradient_clip: {ppi_bp: 0.206, hpo_metab: 0.268, hpo_neuro: 0.164, em_user: 0.137}
      dropout: {ppi_bp: 0.368, hpo_metab: 0.211, hpo_neuro: 0.214, em_user: 0.003}
      second_width: {hpo_metab: 32, em_user: 32}
      structure_patches: {ppi_bp: 25, hpo_metab: 18, hpo_neuro: 43}
      lstm_layers: {ppi_bp: 2, hpo_metab: 2, hpo_neuro: 1}
      lstm_dropout: {ppi_bp: 0.235, hpo_metab: 0.099}
      neighborhood_internal: {em_user: 16}
      neighborhood_border: {em_user: 32}
      border_hops: {em_user: 2}
    grid: {lr: [0.00015, 0.0003, 0.0006, 0.001, 0.002], dropout: [0, 0.2, 0.4], feature_scale: *scales}
  isnn_plus:
    grid: {weight_decay: [0.01, 0.03, 0.1, 0.3, 1], sharpness: [2, 4, 8], alphas: ["0,0.5", "0,0.3,0.8", "0,0.5,0.95"]}
  wlks:
    params:
      depth: {hpo_neuro: 3}
      global_weight: {hpo_metab: 0.999, hpo_neuro: 0.999, em_user: 0.9}
      unit_length: {hpo_neuro: false, em_user: false}
      c: {ppi_bp: 1.28, hpo_metab: 1.28, hpo_neuro: 0.64, em_user: 0.08}
    grid: {c: [0.08, 0.32, 1.28, 5.12, 20.48], global_weight: [0.5, 0.9, 0.99], depth: [1, 2, 3]}
  s2n:
    params:
      lr: {hpo_metab: 0.00136, hpo_neuro: 0.00818, em_user: 0.00944}
      max_epochs: {hpo_metab: 2500, hpo_neuro: 2500, em_user: 1200}
      threshold: {hpo_neuro: 3.75, em_user: 1.75}
      ramp: {hpo_metab: 0.5}
      layers: {hpo_metab: 1, hpo_neuro: 1}
      alpha: {hpo_metab: 0.2}
      theta: {hpo_metab: 1.0, hpo_neuro: 0.5, em_user: 0.8}
      batch_norm: &only_on_ppi_bp {hpo_metab: false, hpo_neuro: false, em_user: false}
      skip: *only_on_ppi_bp
      dropout: {hpo_metab: 0.5, hpo_neuro: 0.0, em_user: 0.2}
      edge_dropout: {hpo_metab: 0.0, em_user: 0.1}
      gradient_clip: {hpo_metab: 0.2, hpo_neuro: 0.5, em_user: 0.2}
    grid: {lr: *rates, threshold: [1.75, 2.75, 3.75], feature_scale: *scales}
  membership:
    grid: &membership_grid
      c: [0.003, 0.006, 0.01, 0.02, 0.03, 0.06, 0.1, 0.2, 0.3, 0.6, 1, 2, 3, 10, 30]
      pooling: [sum, size, mean]
  logistic:
    grid:
      c: [0.01, 0.03, 0.1, 0.2, 0.3, 0.6, 1, 2, 3, 6, 10, 30, 100, 300, 1000]
      weighting: [tf_idf, size, sum]
  forest:
    grid: {breadth: [0.3, 0.4, 0.5, 0.6, 0.7], leaf_size: [1, 2, 3, 4, 6, 8, 12, 16, 24]}

# Each is a target by its name. Jobs start in this order, so Table 2 is finished first.
experiment_settings:
  table2:
    methods: &compared
      [mlp, gcn_plain, sub2vec, glass, subgnn, ssnp, ignn_plain, eignn_plain, soft_ignn, soft_eignn, isnn]
    open: true
  table3:
    methods: *compared
    metrics: [auroc]
    open: true
  table4:
    datasets: [hpo_metab]
    methods: [isnn_position, isnn_structure, isnn_neighborhood, isnn_random, isnn_empty]
    metrics: [micro_f1, auroc]
  table5:
    datasets: [ppi_bp, hpo_neuro, hpo_metab, em_user]
    methods: [ssnp, ignn_plain, eignn_plain, eignn_iterated, isnn]
    metrics: [seconds]
    timed: true
  table6:
    datasets: &all [ppi_bp, hpo_metab, hpo_neuro, em_user]
    methods: [subgnn, subgnn_random]
  table7:
    datasets: [hpo_metab, ppi_bp]
    methods: [isnn_random, isnn_class_random, isnn_star, isnn]
    metrics: [micro_f1, auroc]
  table8:
    datasets: [ppi_bp]
    methods: [isnn]
    sweep: &table_gammas {gamma: [0.001, 0.01, 0.05, 0.1, 0.5, 1]}
  table9:
    datasets: [em_user]
    methods: [isnn]
    sweep: *table_gammas
  figure4:
    datasets: [hpo_metab, ppi_bp]
    methods: [soft_ignn, soft_eignn]
    sweep: {gamma: [0.0001, 0.001, 0.01, 0.1, 1]}
  audit:
    datasets: *all
    methods: [isnn_released, isnn_released_train_labels, isnn_released_empty, isnn_all_labels, isnn, isnn_empty]
    metrics: [micro_f1, auroc]
    shuffled_control: true
  # The others are beyond the paper.
  k_sweep:
    title: ISNN against the number of inner steps, K
    methods: [isnn]
    sweep: {inner_steps: [1, 2, 3, 4, 5]}
  audit_scales:
    datasets: [ppi_bp]
    methods: [isnn_released, isnn_released_train_labels, isnn_released_empty]
    sweep: {feature_scale: [0.3, 3]}
    seeds: 3
    metrics: [micro_f1, auroc]
  rivals:
    methods: [membership, wlks, s2n, glass, ssnp, isnn, isnn_plus]
    metrics: [micro_f1, auroc]
  cv:
    methods:
      [mlp, gcn_plain, sub2vec, glass, subgnn, ssnp, ignn_plain, eignn_plain, soft_ignn, soft_eignn, isnn,
       isnn_position, isnn_neighborhood, isnn_structure, isnn_random, isnn_class_random, isnn_star, isnn_empty,
       membership, wlks, s2n, isnn_plus]
    metrics: [micro_f1, auroc]
    cross_validated: true
    open: true
  # The variants of E_s where E_s has a chance to matter: at the released γ, and selected long after E_s is built.
  cv_edges: &cv_edges
    datasets: [ppi_bp]
    methods:
      [isnn, isnn_position, isnn_neighborhood, isnn_structure, isnn_random, isnn_class_random, isnn_star, isnn_empty]
    params: {select_from: 200}
    untuned: [isnn]
    metrics: [micro_f1, auroc]
    cross_validated: true
  # The same with ten seeds in each fold. docs/verdicts.md has the rules of this experiment and of those that follow.
  cv_edges_again:
    <<: *cv_edges
    methods: [isnn, isnn_position, isnn_neighborhood, isnn_structure, isnn_random, isnn_empty]
    seeds_per_fold: 10
  cv_gamma:
    datasets: [ppi_bp]
    methods: [isnn, soft_ignn, soft_eignn]
    sweep: {gamma: [0.01, 1]}
    cross_validated: true
  reach:
    fixed_datasets:
      [reach_feature_1, reach_feature_2, reach_feature_4, reach_feature_8, reach_feature_16, reach_feature_32,
       reach_subgraph_1, reach_subgraph_2, reach_subgraph_4, reach_subgraph_8, reach_subgraph_16, reach_subgraph_32]
    methods: [mlp, gcn_plain, sub2vec, glass, subgnn, ssnp, ignn_plain, eignn_plain, soft_ignn, soft_eignn, isnn, isnn_empty]
    extra_rows:
      # Each of these two must succeed at every distance in its own kind of task. That shows that the task can be solved.
      - {method: label_propagation, grid: {}}
      - {method: feature_propagation, grid: {}}
      - {method: isnn, params: {gamma: 0.001}}
      - {method: isnn, params: {gamma: 0.1}}
      - {method: isnn, params: {gamma: 1}}
    epochs: 300
    params: {patience: 300, lr: 0.005}
    grid: {feature_scale: [0.03, 1]}
    seeds: 5
  # Whether ISNN's range is lost in its model or in Algorithm 1. In `reach`, validation preferred this feature scale.
  reach_steps:
    fixed_datasets: [reach_feature_2, reach_feature_4, reach_subgraph_4, reach_subgraph_8]
    methods: [isnn]
    extra_rows:
      - {method: isnn, params: {inner_steps: 5}}
      - {method: isnn, params: {inner_steps: 20}}
      - {method: soft_eignn, params: {inner_steps: 20}}
      # It has no γ, and as many epochs as the other solved models have in `reach`.
      - {method: isnn_solved, params: {max_epochs: 300}, grid: {feature_scale: [0.03, 1]}}
    params: {patience: 1500, lr: 0.005}
    grid: {gamma: [0.01, 1]}
    seeds: 3
  graph_controls:
    datasets: [ppi_bp]
    methods: [isnn, soft_ignn, soft_eignn, ignn_plain_table, eignn_plain_table]
    extra_rows:
      - {method: isnn, params: {gamma: 1.0e-8}}
      - {method: isnn, data: rewired}
      # These only show what a table adds, for which one seed a fold is enough.
      - {method: mlp, seeds_per_fold: 1}
      - {method: mlp_table, seeds_per_fold: 1}
      - {method: gcn_plain, seeds_per_fold: 1}
      - {method: gcn_plain_table, seeds_per_fold: 1}
      - {method: ignn_plain, seeds_per_fold: 1}
      - {method: eignn_plain, seeds_per_fold: 1}
    cross_validated: true
    seeds_per_fold: 3
  pbgd:
    datasets: [ppi_bp]
    methods: [isnn, isnn_vpbgd, isnn_traced]
    extra_rows: [{method: isnn_vpbgd, params: {trace: true}}]
    untuned: [isnn]
    timed: true
    epochs: 300
    seeds: 5
  growth:
    fixed_datasets:
      [growth_base, growth_nodes_3, growth_nodes_10, growth_edges_3, growth_edges_10, growth_subgraphs_3, growth_subgraphs_10]
    methods: [isnn, gcn_plain]
    untuned: [isnn, gcn_plain]
    timed: true
    epochs: 30
    seeds: 5
  floor:
    on_floor_datasets: true
    methods: [membership]
    grid: *membership_grid
    extra_rows:
      - {method: mlp, data: glass_features, grid: {lr: [0.001, 0.005, 0.02], feature_scale: *scales}}
      - {method: auto, data: glass_features, grid: {}}
    seeds: 3
    metrics: [micro_f1, auroc]
  plus_ablation:
    datasets: [ppi_bp]
    methods:
      - isnn_plus
      - isnn_plus_no_spreading
      - isnn_plus_one_alpha
      - isnn_plus_no_membership
      - isnn_plus_plain_sums
      - isnn_plus_no_landmarks
      - isnn_plus_no_shapes
    metrics: [micro_f1, auroc]
    cross_validated: true
