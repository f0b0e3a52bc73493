"""The one kind of error that a user can mend."""


class UserError(Exception):
    """Its message names the cause and the remedy, and is shown without a traceback."""
