"""The errors and warnings that users are meant to see."""


class CallpathError(Exception):
    """Bad input or no analysis: printed as `error:` and `hint:` lines, with exit status 2."""

    def __init__(self, message: str, hint: str | None = None) -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return self.message


class TransientError(CallpathError):
    """Source could not be had, or analysis was cut short: it says nothing about the version asked for."""


class CallpathWarning(UserWarning):
    """Given to `warnings.warn`, and printed as a `warning:` line."""
