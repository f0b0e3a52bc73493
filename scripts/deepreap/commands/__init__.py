"""What the `deepreap` command does."""
