"""Errors whose message is one line for the user: the cause, then what to do."""


class ThreeqError(Exception):
    """The run cannot go on."""


class InputError(ThreeqError, ValueError):
    """A wrong call or an unreadable input."""


class ModelError(ThreeqError):
    """A model cannot be loaded or reached, so no further text can be answered."""
