"""Backbones, the frozen and the fine-tuned learner, and the saved model."""
