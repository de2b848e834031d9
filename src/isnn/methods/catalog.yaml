# The built-in methods, in the form of config.yaml's `method_settings`.
# An entry with no `base` is the file or package of the same name in this folder, as is one that is its own `implementation`.
mlp: {label: MLP, cost: 0.3}
gcn_plain: {label: GCN-plain, cost: 0.8}
sub2vec: {label: Sub2Vec, cost: 0.2}
glass: {label: GLASS, cost: 50}
subgnn: {label: SubGNN, cost: 40}
subgnn_random: {label: SubGNN-rand, base: subgnn, params: {random_similarities: true}}
ssnp: {label: SSNP, cost: 4}
ignn_plain: {label: IGNN-plain, cost: 3}
eignn_plain: {label: EIGNN-plain, cost: 0.3}
eignn_iterated: {label: EIGNN-plain by iteration, base: eignn_plain, implementation: eignn_iterated, cost: 12}
mlp_table: {label: MLP with a table, base: mlp, implementation: mlp_table}
gcn_plain_table: {label: GCN-plain with a table, base: gcn_plain, implementation: gcn_plain_table}
ignn_plain_table: {label: IGNN-plain with a table, base: ignn_plain, implementation: ignn_plain_table}
eignn_plain_table: {label: EIGNN-plain with a table, base: eignn_plain, implementation: eignn_plain_table}
soft_ignn: {label: Soft IGNN}
soft_eignn: {label: Soft EIGNN}
isnn: {label: ISNN}
isnn_position: {label: ISNN-P, base: isnn, params: {supernode_edges: position}}
isnn_neighborhood: {label: ISNN-N, base: isnn, params: {supernode_edges: neighborhood}}
isnn_structure: {label: ISNN-S, base: isnn, params: {supernode_edges: structure}}
isnn_random: {label: ISNN-rand, base: isnn, params: {supernode_edges: random}}
isnn_class_random: {label: ISNN-class-rand, base: isnn, params: {supernode_edges: class_random}}
isnn_star: {label: ISNN-Star, base: isnn, params: {supernode_edges: star}}
isnn_empty: {label: ISNN-empty, base: isnn, params: {supernode_edges: none}}
isnn_vpbgd: {label: ISNN by V-PBGD, base: isnn, implementation: isnn_vpbgd, cost: 1.3}
isnn_traced: {label: ISNN by Algorithm 1, base: isnn, implementation: isnn_vpbgd, params: {inner_loop: fixed_point, trace: true}}
isnn_solved: {label: ISNN solved exactly, base: isnn, implementation: isnn_solved, cost: 30}
isnn_all_labels: {label: ISNN with Eₛ from all labels, base: isnn, implementation: isnn_released}
isnn_released:
  label: ISNN as released
  params: {proxy_start: carry, z_start: uniform, membership_edges: to_nodes, lazy_norm: true, select_from: 200}
isnn_released_train_labels: {label: Released settings with Eₛ from training labels, base: isnn_released, implementation: isnn}
isnn_released_empty: {label: Released settings with no Eₛ, base: isnn_released_train_labels, params: {supernode_edges: none}}
isnn_plus: {label: ISNN+, cost: 2}
isnn_plus_no_spreading: {label: ISNN+ with no spreading, base: isnn_plus, params: {alphas: [0]}}
isnn_plus_one_alpha: {label: ISNN+ with one α, base: isnn_plus, params: {alphas: [0.8]}}
isnn_plus_no_membership: {label: ISNN+ with no membership edges, base: isnn_plus, params: {membership_edges: false}}
isnn_plus_plain_sums: {label: ISNN+ with plain sums, base: isnn_plus, params: {equal_reach: false}}
isnn_plus_no_landmarks: {label: ISNN+ with no landmarks, base: isnn_plus, params: {landmarks: 0}}
isnn_plus_no_shapes: {label: ISNN+ with no shapes, base: isnn_plus, params: {compare_shapes: false}}
wlks: {label: WLKS, cost: 10}
s2n: {label: S2N, cost: 0.2}
label_propagation: {label: Label propagation, cost: 10}
feature_propagation: {label: Feature propagation, cost: 50}
membership: {label: Membership}
logistic: {label: Logistic regression, cost: 20}
forest: {label: Random forest, cost: 100}
majority: {label: Majority class}
auto: {label: Auto, cost: 200}
