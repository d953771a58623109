"""What stethos raises, and what it warns of."""

import inspect
import warnings


class StethosError(Exception):
    """The base of the errors below."""


class InputError(StethosError, ValueError):
    """A clip, a table or a setting cannot be used."""


class ModelFileError(StethosError, ValueError):
    """A model's file is damaged, or has a newer format."""


class NotFittedError(StethosError, ValueError):
    """The detector has been neither fitted nor loaded."""


class FileError(StethosError, OSError):
    """A file cannot be read or written."""


class MissingFileError(FileError, FileNotFoundError):
    """A file or folder does not exist."""


class ForbiddenFileError(FileError, PermissionError):
    """Access to a file or folder is denied."""


class StethosWarning(UserWarning):
    """Something that a person should know, which did not stop the work."""


def warn(message: str) -> None:
    """Issue a `StethosWarning` that points at the caller's own line."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, StethosWarning, stacklevel=level)
