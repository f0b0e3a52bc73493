"""The `deepreap` command."""
