"""The errors that Argand raises. The native module raises these too."""


class Error(Exception):
    """The base of every error from Argand."""


class ShapeError(Error):
    """Sizes break a rule of the program, or the model contradicts `dynamic_shapes`."""


class UnsupportedError(Error):
    """The model needs an op, a dtype or a target that Argand lacks."""


class FormatError(Error):
    """A file is not a whole .argand file of a version that this release reads."""


class FileError(Error, OSError):
    """The system cannot read or write a file."""


class RefitError(Error):
    """The new weights do not fit the program, or fail the check. The old ones stay in force."""
