# Both studies as published. docs/image-study.md and docs/table-study.md list the choices made where
# a paper is silent. The image study is 76 long trainings: give it GPUs (docs/clusters.md).
learner: finetune
splits: [random]
runs: 20
preparation: {size: 224, crop: false}
finetune:
  backbone: inception_v3
  dense_units: 512
  epochs: 40
  batch_size: 20
  learning_rate: 0.0001
  cosine_decay: false
  batch_norm_momentum: 0.99
comparison:
  backbones: [inception_v3, resnet50, resnet50_v2]
  learning_rates: [0.00001, 0.0001, 0.001]
decisions: {calibrate: false, threshold: 0.5}
sweep: {initial_fraction: 0.5, repeats_last: false}
spreading: {gamma: 5, unflattered: false}
additions:
  categories: [glaucoma, macular edema, retinal vascular occlusion]

table_study:
  search:
    first_population: 200
    population: 10
    parents: 3
    generations: 10
    mutation: 0.2
    inner_folds: 5
    fitness: accuracy
    survival: 1.0
    averaged: 1
    genes:
      hidden_units: {low: 10, high: 800, log: false}
      epochs: {low: 20, high: 1000, log: false}
      batches: {low: 1, high: 14, log: false}
      learning_rate: {low: 0.001, high: 0.1, log: false}
      optimiser: [sgd, adam, rprop, adamax]
      scaling: [range]
      weight_decay: [0.0]
