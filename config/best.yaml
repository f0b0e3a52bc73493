# A larger backbone, about four times as slow. It gains on some data sets only: see docs/results.md.
# The stage `full` is the saved model.
frozen:
  backbone: dinov2_base
