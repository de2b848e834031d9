# The run behind the committed records: PPI-BP, sized for two CPU cores. Of the other datasets it needs no graph.
datasets: [ppi_bp]
floor_datasets: [hpo_metab, hpo_neuro, em_user]
experiments:
  [table2, table3, table4, table5, table6, table7, table8, table9, figure4, audit, audit_scales, rivals, cv, cv_edges,
   cv_edges_again, cv_gamma, reach, graph_controls, pbgd, growth, floor, plus_ablation]
patience: 100
tune: true
# Every grid has three points.
method_settings:
  isnn: &gammas {grid: {gamma: [0.0001, 0.001, 0.01]}}
  soft_ignn: *gammas
  soft_eignn: *gammas
  mlp: &rates {grid: {lr: [0.001, 0.005, 0.02]}}
  gcn_plain: *rates
  ignn_plain: *rates
  eignn_plain: *rates
  mlp_table: *rates
  gcn_plain_table: *rates
  ignn_plain_table: *rates
  eignn_plain_table: *rates
  sub2vec: *rates
  ssnp: {grid: {lr: [0.0005, 0.001, 0.002]}}
  # These two take 10 to 15 steps in an epoch, where the others take one or two.
  glass: {params: {patience: 20}, grid: {lr: [0.0005, 0.001, 0.002]}}
  subgnn: {params: {patience: 20, batch_size: 128}, grid: {lr: [0.0006, 0.0012, 0.0024]}}
  isnn_plus: {grid: {weight_decay: [0.1, 0.3, 1]}}
  wlks: {grid: {c: [1.28, 2.56, 5.12]}}
  s2n: {grid: {lr: [0.001, 0.0025, 0.005]}}
  membership: {grid: {c: [1, 3, 10]}}
experiment_settings:
  table4: {seeds: 3}
  table5: {seeds: 5, epochs: 300, methods: [ssnp, ignn_plain, eignn_plain, isnn]}
  table6: {seeds: 3}
  table7: {seeds: 3}
  table8: {seeds: 3}
  table9: {seeds: 3}
  figure4: {seeds: 3}
  k_sweep: {seeds: 3}
  audit: {control_seeds: 3}
  # The ablation changes one thing in ISNN+'s defaults.
  plus_ablation: {untuned: [isnn_plus]}
