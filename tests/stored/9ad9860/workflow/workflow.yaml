dataset_settings:
  toy:
    path: toy
datasets:
- toy
device: cpu
epochs: 6
experiment_settings:
  cv:
    methods:
    - membership
  table2:
    methods:
    - mlp
    - isnn
    - membership
  table8:
    seeds: 1
experiments:
- table2
- table8
- cv
method_settings:
  isnn:
    grid: {}
    params:
      width: 4
  membership:
    grid: {}
  mlp:
    grid:
      lr:
      - 1.0e-09
      - 0.05
    params:
      width: 4
methods:
- mlp
- isnn
- membership
preset: demo
seeds: 2
tune: true
