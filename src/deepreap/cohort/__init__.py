"""Photographs with their patients, targets and gradings, and the splits of them."""
