"""Which images to label next, and which labels are suspect."""
