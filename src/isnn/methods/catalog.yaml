# The built-in methods, in the form of config.yaml's `method_settings`, with the `summary` that `isnn methods` prints.
# An entry with no `base` is the file or package of the same name in this folder, as is one that is its own `implementation`.
mlp:
  label: MLP
  summary: A small network on the members' node features. It sees no edge.
  cost: 0.3
gcn_plain:
  label: GCN-plain
  summary: A graph convolutional network of two layers, summed over the members.
  cost: 0.8
sub2vec:
  label: Sub2Vec
  summary: Learns a vector for each subgraph from random walks inside it. It can't classify new subgraphs later.
  cost: 0.2
glass:
  label: GLASS
  summary: A graph network that marks which nodes are members (Wang and Zhang, 2022).
  cost: 50
subgnn:
  label: SubGNN
  summary: A network that compares a subgraph with random parts of the graph (Alsentzer et al., 2020).
  cost: 40
subgnn_random:
  label: SubGNN-rand
  summary: SubGNN with random numbers in place of its comparisons.
  base: subgnn
  params: {random_similarities: true}
ssnp:
  label: SSNP
  summary: A graph network that also sums over the nodes around a subgraph (Jacob et al., 2023).
  cost: 4
ignn_plain:
  label: IGNN-plain
  summary: "An implicit network: it repeats one graph layer until nothing changes (Gu et al., 2020)."
  cost: 3
eignn_plain:
  label: EIGNN-plain
  summary: An implicit network whose layer is linear, solved in a closed form (Liu et al., 2021).
  cost: 0.3
eignn_iterated:
  label: EIGNN-plain by iteration
  summary: EIGNN-plain, solved by repeating its layer in every epoch.
  base: eignn_plain
  implementation: eignn_iterated
  cost: 12
mlp_table:
  label: MLP with a table
  summary: The MLP, with a trainable vector added for each node.
  base: mlp
  implementation: mlp_table
gcn_plain_table:
  label: GCN-plain with a table
  summary: GCN-plain, with a trainable vector added for each node.
  base: gcn_plain
  implementation: gcn_plain_table
ignn_plain_table:
  label: IGNN-plain with a table
  summary: IGNN-plain, with a trainable vector added for each node.
  base: ignn_plain
  implementation: ignn_plain_table
eignn_plain_table:
  label: EIGNN-plain with a table
  summary: EIGNN-plain, with a trainable vector added for each node.
  base: eignn_plain
  implementation: eignn_plain_table
soft_ignn:
  label: Soft IGNN
  summary: IGNN-plain's network, trained in the way that ISNN is.
soft_eignn:
  label: Soft EIGNN
  summary: EIGNN-plain's network, trained in the way that ISNN is.
isnn:
  label: ISNN
  summary: "The paper's method: an implicit network on the graph, with an added node for each subgraph."
isnn_position:
  label: ISNN-P
  summary: ISNN that joins subgraphs which lie near each other.
  base: isnn
  params: {supernode_edges: position}
isnn_neighborhood:
  label: ISNN-N
  summary: ISNN that joins subgraphs which share neighbours.
  base: isnn
  params: {supernode_edges: neighborhood}
isnn_structure:
  label: ISNN-S
  summary: ISNN that joins subgraphs of a similar shape.
  base: isnn
  params: {supernode_edges: structure}
isnn_random:
  label: ISNN-rand
  summary: ISNN that joins subgraphs at random.
  base: isnn
  params: {supernode_edges: random}
isnn_class_random:
  label: ISNN-class-rand
  summary: ISNN that joins random pairs of subgraphs within each class.
  base: isnn
  params: {supernode_edges: class_random}
isnn_star:
  label: ISNN-Star
  summary: ISNN that joins each class's most central subgraph to its others.
  base: isnn
  params: {supernode_edges: star}
isnn_empty:
  label: ISNN-empty
  summary: ISNN that joins no subgraphs.
  base: isnn
  params: {supernode_edges: none}
isnn_vpbgd:
  label: ISNN by V-PBGD
  summary: ISNN trained by V-PBGD, the earlier algorithm that the paper compares its own with.
  base: isnn
  implementation: isnn_vpbgd
  cost: 1.3
isnn_traced:
  label: ISNN by Algorithm 1
  summary: ISNN that also records the norm of its exact gradient in each epoch.
  base: isnn
  implementation: isnn_vpbgd
  params: {inner_loop: fixed_point, trace: true}
isnn_solved:
  label: ISNN solved exactly
  summary: ISNN with its fixed point solved exactly in each epoch. It ignores gamma and inner_steps, and is many times slower.
  base: isnn
  implementation: isnn_solved
  cost: 30
isnn_all_labels:
  label: ISNN with Eₛ from all labels
  summary: ISNN that joins subgraphs by test labels too. Its scores are not fair.
  base: isnn
  implementation: isnn_released
isnn_released:
  label: ISNN as released
  summary: Our port of the authors' code. It reads test labels, so its scores are not fair.
  params: {proxy_start: carry, z_start: uniform, membership_edges: to_nodes, lazy_norm: true, select_from: 200}
isnn_released_train_labels:
  label: Released settings with Eₛ from training labels
  summary: The authors' settings, with subgraphs joined by training labels alone.
  base: isnn_released
  implementation: isnn
isnn_released_empty:
  label: Released settings with no Eₛ
  summary: The authors' settings, with no subgraphs joined.
  base: isnn_released_train_labels
  params: {supernode_edges: none}
isnn_plus:
  label: ISNN+
  summary: This project's own implicit model, with exact fixed points and a convex loss.
  cost: 2
isnn_plus_no_spreading:
  label: ISNN+ with no spreading
  summary: ISNN+ in which nothing spreads over the graph.
  base: isnn_plus
  params: {alphas: [0]}
isnn_plus_one_alpha:
  label: ISNN+ with one α
  summary: ISNN+ that spreads over one range, in place of three.
  base: isnn_plus
  params: {alphas: [0.8]}
isnn_plus_no_membership:
  label: ISNN+ with no membership edges
  summary: ISNN+ in which nothing passes between the members of a training subgraph.
  base: isnn_plus
  params: {membership_edges: false}
isnn_plus_plain_sums:
  label: ISNN+ with plain sums
  summary: ISNN+ that does not allow for a subgraph's size and degrees.
  base: isnn_plus
  params: {equal_reach: false}
isnn_plus_no_landmarks:
  label: ISNN+ with no landmarks
  summary: ISNN+ that does not compare a subgraph with the training subgraphs.
  base: isnn_plus
  params: {landmarks: 0}
isnn_plus_no_shapes:
  label: ISNN+ with no shapes
  summary: ISNN+ that compares subgraphs by their node features alone.
  base: isnn_plus
  params: {compare_shapes: false}
wlks:
  label: WLKS
  summary: A support vector machine on counts of neighbourhood patterns (Kim and Oh, 2025).
  cost: 10
s2n:
  label: S2N
  summary: A network on a small graph, in which each subgraph is one node (Kim and Oh, 2024).
  cost: 0.2
label_propagation:
  label: Label propagation
  summary: Spreads the training labels over the graph, and gives the class that reaches a subgraph most.
  cost: 10
feature_propagation:
  label: Feature propagation
  summary: Spreads the node features over the graph, and classifies their mean in a subgraph.
  cost: 50
membership:
  label: Membership
  summary: A linear support vector machine on which nodes a subgraph has. It sees no edge.
logistic:
  label: Logistic regression
  summary: A logistic regression on which nodes a subgraph has. It sees no edge.
  cost: 20
forest:
  label: Random forest
  summary: A random forest on which nodes a subgraph has. It sees no edge.
  cost: 100
majority:
  label: Majority class
  summary: Always predicts the commonest class, as a baseline.
auto:
  label: Auto
  summary: The default, and this project's own. It combines models of a subgraph's members, place, features, shape and border.
  cost: 200
