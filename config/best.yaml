# A larger and slower backbone. The stage `full` is the saved model.
frozen:
  backbone: dinov2_base
