# A workstation with several GPUs. Use it with `--config gpu=true`, and set both numbers to its cards.
cores: all
rerun-incomplete: true
resources:
  gpu: 2 # How many trainings run at once.
default-resources:
  cards: 2 # Each locks one of this many cards, and sees no other.
