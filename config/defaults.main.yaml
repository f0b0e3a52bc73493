images: null
labels: null
image_column: null
label_columns: null
group_column: null
site_column: null
split_column: null
table: null
target_column: null
seed: 0
runs: 20
outdir: results
cache_dir: ~/.cache/deepreap
preparation:
  size: 224
  crop: true
