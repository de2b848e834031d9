# The paper's experiments on graphs that are rebuilt from node embeddings, for the real subgraphs and labels.
# The real PPI-BP runs beside its rebuilt copy, which shows what rebuilding costs. Each method has its authors' settings.
datasets: [hpo_metab_rebuilt, hpo_neuro_rebuilt, ppi_bp_rebuilt, ppi_bp]
experiments: [table2, table3, table4, table7, figure4, audit]
seeds: 3
method_settings:
  # A baseline keeps a patience where its validation score has peaked when it stops.
  # With a patience of 100, the plain models' scores are only level on HPO-METAB, and still rising on HPO-NEURO.
  gcn_plain: &plain {params: {patience: {ppi_bp: 100, hpo_metab: null, hpo_neuro: null}}}
  ignn_plain: *plain
  eignn_plain: *plain
  sub2vec: &peaked {params: {patience: 100}}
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
