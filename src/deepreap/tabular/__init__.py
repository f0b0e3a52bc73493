"""The Debrecen study: network, pruning, genetic search and cross-validation."""
