"""`python -m deepreap` is the `deepreap` command."""

from deepreap.cli.main import main

main()
