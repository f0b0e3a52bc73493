# After config/paper.yaml: the published recipe, cut down until it runs in minutes.
images: builtin:demo
table: builtin:demo
demo_eyes: 40
runs: 1
preparation: {size: 84}
finetune: {epochs: 1, batch_size: 8, validation_fraction: 0.2}
comparison: {backbones: [resnet50_v2], learning_rates: [0.001]}
sweep: {fractions: [0.5]}
additions: {categories: [exudates], quotas: [300], spread: 150}
heat_maps: 1
table_study:
  folds: 2
  epoch_counts: [5, 20]
  search: {first_population: 4, population: 4, generations: 2, inner_folds: 2}
