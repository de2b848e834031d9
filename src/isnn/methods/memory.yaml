# The bytes that a process's peak of memory grows by for each one more of something, at a width of 64.
# They are fitted to the peaks that benchmarks/check_memory.py and check_growth_of_memory.py print, and to those of larger runs.
# runs/memory.py says what each key counts. An entry replaces only those of the usual values that it names.
(usual): {base: 420_000_000, membership: 100, subgraph_and_class: 40}
(reading): {base: 150_000_000, node: 100, edge: 75, subgraph: 1000, feature_value: 16}
mlp: {node: 2600, edge: 30, subgraph: 830, further_feature_value: 16}
gcn_plain: {node: 3500, edge: 57, subgraph: 1400, further_feature_value: 17}
sub2vec: {node: 610, edge: 46, subgraph: 19000, further_feature_value: 8}
glass: {node: 9000, edge: 78, subgraph: 5500, further_feature_value: 65}
subgnn: {node: 4600, edge: 60, subgraph: 24000, further_feature_value: 60, subgraph_and_class: 400, feature_pair: 1400}
ssnp: {node: 7900, edge: 85, subgraph: 760, further_feature_value: 62}
ignn_plain: {node: 4400, edge: 85, subgraph: 500, further_feature_value: 17}
eignn_plain: {node: 2600, edge: 120, subgraph: 12000, further_feature_value: 29, subgraph_and_further_feature: 170}
soft_ignn: {node: 5500, edge: 80, subgraph: 1200, further_feature_value: 17}
soft_eignn: {node: 6600, edge: 53, subgraph: 500, further_feature_value: 17}
isnn: {node: 6500, edge: 85, subgraph: 8400, further_feature_value: 20}
isnn_released: {node: 8300, edge: 94, subgraph: 8200, further_feature_value: 20}
isnn_plus: {node: 6400, edge: 63, subgraph: 6500, further_feature_value: 26, node_and_class: 220, base: 530_000_000}
wlks: {node: 100, edge: 68, subgraph: 7200, feature_value: 9, subgraph_and_class: 380}
s2n: {node: 4200, edge: 35, subgraph: 2000, further_feature_value: 61, touching_pair: 75, base: 500_000_000}
membership: {node: 124, edge: 30, subgraph: 500, feature_value: 9, node_and_class: 24}
logistic: {node: 124, edge: 30, subgraph: 500, feature_value: 9, node_and_class: 24}
forest: {node: 100, edge: 30, subgraph: 60000, feature_value: 9, subgraph_and_class: 3000}
label_propagation: {node: 200, edge: 130, subgraph: 500, feature_value: 9, node_and_class: 40}
feature_propagation: {node: 3000, edge: 130, subgraph: 2500, further_feature_value: 45, node_and_class: 24}
majority: {node: 100, edge: 32, subgraph: 500, feature_value: 10}
auto:
  {base: 650_000_000, node: 70, coordinate: 12.5, edge: 35, subgraph: 3000, feature_value: 16, node_and_class: 12,
   subgraph_and_class: 500, node_of_small_graph: 4400, node_of_small_graph_and_class: 120}
(pretraining): {node: 4900, edge: 71, subgraph: 500}
