"""`python -m deepreap` is the `deepreap` command."""

from deepreap.commands.cli import main

main()
