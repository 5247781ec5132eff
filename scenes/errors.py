"""How the project reports mistakes that a user can mend."""


class InputError(ValueError):
    """Bad input. The message is one or two lines that name the file or setting, and the cause."""


class InputWarning(UserWarning):
    """Input that could be used only in part, such as a video that breaks off."""
