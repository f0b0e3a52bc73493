"""Measures, intervals and held-out parts."""
