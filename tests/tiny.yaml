# The smallest run of both studies that still reaches every rule of the frozen learner.
images: builtin:demo
table: builtin:demo
demo_eyes: 84
site_column: clinic
subgroup_columns: [age]
runs: 2
preparation: {size: 112}
patch_head: {size: 168, steps: 60}
sweep: {fractions: [0.3, 0.5], validated_folds: 2}
spreading: {dropped: [0.2, 0.5], least_cases: 2}
additions: {quotas: [150, 75, 75], spread: 80}
selection: {sizes: [20]}
labelling: {batch_size: 6}
heat_maps: 1
table_study:
  folds: 2
  pruned_units: 30
  epoch_counts: [5, 20]
  search: {first_population: 8, population: 4, generations: 2, inner_folds: 2, averaged: 2}
