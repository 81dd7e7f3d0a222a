"""What the library raises and warns with."""


class FormatError(ValueError):
    """A file cannot be read or written as asked. The message names the file, the place and the cause."""


class FormatWarning(UserWarning):
    """Part of a file was skipped, or part of a world cannot be kept in the format chosen."""


class ModeError(ValueError):
    """A shading mode is unknown, or its function cannot be compiled."""
