cores: all
rerun-incomplete: true
# With `gpu=true`, one training at a time has the card. For several cards, see profiles/gpus.
resources:
  gpu: 1
# A line for each job, so that the workflow's own messages can be seen.
quiet: [rules, reason, host]
