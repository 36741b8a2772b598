"""Failures that a user can act on. Anything else is a bug, and keeps its traceback."""


class IbexError(Exception):
    """The run failed. The message is one line that names the file and the cause."""

    exit_code = 1


class UsageError(IbexError):
    """Wrong usage, or no readable input at all."""

    exit_code = 2


class EncodingGuessed(UserWarning):
    """A user's file is not Unicode. The message names the file, and the encoding that was taken."""


class PageRefused(Exception):
    """A page is past a stated limit. It is counted and named, and costs only that page."""


SCANNED, ENCRYPTED, CUT_OFF = "scanned", "encrypted", "cut off"


class PdfWithoutText(PageRefused):
    """A PDF is scanned, encrypted or cut off. It is counted under that name."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.counter = f"skipped_{reason.replace(' ', '_')}_pdf"

    def __str__(self) -> str:
        return f"the PDF is {self.args[0]}, so its text cannot be read"
