# The most accurate settings that were found. Use the stage `full`, which is the saved model.
frozen:
  backbone: dinov2_base
