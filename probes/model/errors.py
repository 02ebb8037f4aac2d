"""The failures that users can act on. The CLI prints these without a traceback."""


class DiagnoseError(Exception):
    """A wrong call or unreadable input."""


class UnreadableInput(DiagnoseError):
    def __init__(self, file: object, cause: str) -> None:
        super().__init__(f"{file}: {cause}")


class ProbeFailed(DiagnoseError):
    """One probe has no evidence to give. The others go on."""


class CannotGoOn(DiagnoseError):
    """No further run of any kind can be made."""
