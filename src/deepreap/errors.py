"""The one kind of error that a user can mend."""

# Starts the message in a job's log, where the Snakefile finds it again.
MESSAGE_MARK = "Error: "


class UserError(Exception):
    """Its message names the cause and the remedy, and is shown without a traceback."""
