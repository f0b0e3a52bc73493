"""Heads, the fine-tuned network, decisions, heat maps and the model that a user keeps."""
