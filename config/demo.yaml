# Both studies on embedded data, with no account: drawn fundus-like pictures, and the Wisconsin
# breast cancer table that ships with scikit-learn.
images: builtin:demo
table: builtin:demo
outdir: results/demo
site_column: clinic
subgroup_columns: [age]
runs: 5
patch_head: {size: 280}
selection: {sizes: [30, 60]}
table_study:
  folds: 3
  epoch_counts: [5, 50, 400]
  search: {first_population: 40, generations: 4, inner_folds: 3}
