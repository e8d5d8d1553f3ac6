"""The error that every wrong input raises."""


class InputError(ValueError):
    """Something that the user can mend. The message names the input, the cause and the fix."""
