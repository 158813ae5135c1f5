"""The two failures that users are told about in words, without a traceback."""


class BadInput(ValueError):
    """A file, message, option or setting that cannot be used; the text names the cause. Exit status 2."""


class Failure(RuntimeError):
    """Something outside the program failed while it ran; the text says what to fix. Exit status 1."""
