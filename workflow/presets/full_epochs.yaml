# The paper's protocol on PPI-BP: all 1,500 epochs, and ISNN tuned on the paper's whole grid.
extends: reference_run
floor_datasets: null
experiments: [audit_scales, table2, table3, table5, reach_steps]
patience: null
method_settings:
  isnn:
    grid: {gamma: [0.0001, 0.001, 0.01], inner_steps: [1, 2, 3, 4, 5], feature_scale: [0.03, 0.3, 3]}
  # These baselines keep their patience, because their validation scores had peaked when they stopped.
  # The soft models don't, as a score under Algorithm 1 can fall and then rise again.
  gcn_plain: &peaked {params: {patience: 100}}
  ignn_plain: *peaked
  eignn_plain: *peaked
  sub2vec: *peaked
  # This is the patience of GLASS's authors.
  glass: {params: {patience: 50}}
  subgnn: {params: {patience: null}}
  ssnp: {params: {patience: null}}
experiment_settings:
  # Each method is timed with its authors' settings, so that ISNN's time does not depend on the K that tuning chose.
  table5:
    methods: &timed [ssnp, ignn_plain, eignn_plain, eignn_iterated, isnn]
    untuned: *timed
  audit_scales: {sweep: {feature_scale: [0.03, 0.3, 3]}}
