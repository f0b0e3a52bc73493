cores: all
rerun-incomplete: true
# With `gpu=true`, one training at a time has the card. For several cards, see profiles/gpus.
resources:
  gpu: 1
# Each job's list of inputs would bury the workflow's own messages.
quiet: [rules, reason, host]
