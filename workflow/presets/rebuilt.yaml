# The paper's experiments on graphs that are rebuilt from node embeddings, for the real subgraphs and labels.
# The real PPI-BP runs beside its rebuilt copy, which shows what rebuilding costs. Each method has its authors' settings.
datasets: [hpo_metab_rebuilt, hpo_neuro_rebuilt, ppi_bp_rebuilt, ppi_bp]
experiments: [table2, table3, table4, table7, figure4, audit]
seeds: 3
method_settings:
  # These keep the patience that they have in the preset full_epochs.
  gcn_plain: &peaked {params: {patience: 100}}
  ignn_plain: *peaked
  eignn_plain: *peaked
  sub2vec: *peaked
  ssnp: *peaked
experiment_settings:
  # SubGNN is left out for its cost on a CPU.
  table2: &without_subgnn
    methods: [mlp, gcn_plain, sub2vec, glass, ssnp, ignn_plain, eignn_plain, soft_ignn, soft_eignn, isnn]
  table3: *without_subgnn
  table4: &on_hpo_metab {datasets: [hpo_metab_rebuilt]}
  table7: *on_hpo_metab
  figure4: *on_hpo_metab
  audit:
    datasets: [hpo_metab_rebuilt, hpo_neuro_rebuilt, ppi_bp_rebuilt, ppi_bp]
    shuffled_control: false
