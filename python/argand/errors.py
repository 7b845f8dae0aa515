"""The errors that Argand raises. The native module raises these too."""


class Error(Exception):
    """The base of every error from Argand."""


class ShapeError(Error):
    """Sizes break a rule of the program, or the model contradicts `dynamic_shapes`."""


class UnsupportedError(Error):
    """The model needs an op, a dtype or a target that Argand lacks."""
