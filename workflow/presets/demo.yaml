# Every table of the paper, with short sweeps, on small generated data. It needs no download.
datasets: [demo_communities]
seeds: 2
folds: 3
epochs: 40
method_settings:
  isnn: &bilevel {params: {lr: 0.02, gamma: 0.1, feature_scale: 0.3}}
  isnn_released: *bilevel
  soft_ignn: *bilevel
  soft_eignn: *bilevel
  glass: {params: {lr: 0.005, batch_size: 48, max_epochs: 20}}
  ssnp: {params: {lr: 0.005}}
  subgnn: {params: {lr: 0.005, max_epochs: 20, structure_patches: 6, position_internal: 6, position_border: 24}}
  sub2vec: {params: {walks: 8, dimensions: 32}}
experiment_settings:
  table8: {sweep: &gammas {gamma: [0.1, 1]}}
  table9: {sweep: *gammas}
  figure4: {sweep: {gamma: [0.01, 0.1, 1]}}
  audit: {methods: [isnn_released, isnn_released_train_labels]}
  cv_edges: {methods: [isnn, isnn_position, isnn_neighborhood, isnn_structure, isnn_random, isnn_empty]}
  cv_edges_again: {seeds_per_fold: 2}
  reach: {fixed_datasets: [reach_feature_1, reach_feature_8], methods: [gcn_plain, isnn], extra_rows: [], grid: {}}
  graph_controls: {seeds_per_fold: 1}
  growth: {fixed_datasets: [growth_base, growth_subgraphs_3]}
  audit_scales: {seeds: 1, sweep: {feature_scale: [3]}}
  benchmark:
    methods: [auto, isnn_plus, isnn, glass, ssnp, wlks, s2n, membership, majority]
    cross_validated: true
    open: true
    prefers_known_datasets: true
