"""The one exception that bad input raises."""


class InputError(ValueError):
    """A program, table or setting cannot be used. The message names the cause and place."""
