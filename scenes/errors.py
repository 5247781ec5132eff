"""The one exception for mistakes that a user can mend."""


class InputError(ValueError):
    """Bad input. The message is one or two lines that name the file or setting, and the cause."""
