# Add your account and partitions with, for example,
#   --default-resources slurm_account=lab slurm_partition=short
#   --set-resources fit_with_additions:slurm_partition=gpu
executor: slurm
jobs: 50
local-cores: 1
# Memory and run time grow with each attempt, and a training goes on from its last epoch.
retries: 2
rerun-incomplete: true
latency-wait: 60
# Jobs of a few seconds share a submission with their neighbours.
groups:
  group_images: splitting
  split_images: splitting
  spread_labels: spreading
  draw_additions: spreading
  gather_stages: scoring
  score_split: scoring
  read_feature_table: table
  table_fold: table
  table_model: table
  table_results: table
  rank_unlabelled: lists
  find_suspect_labels: lists
group-components:
  lists: 2
  scoring: 2
