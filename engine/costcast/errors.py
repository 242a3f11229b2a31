"""Failures that a user can mend. Each message gives the value, the cause and the remedy."""


class CostcastError(Exception):
    """A failure with a reason for the user, and the error value that a cell shows for it."""

    code = "#VALUE!"


class InputError(CostcastError, ValueError):
    """A value or a file is not what was asked for."""


class UnavailableError(CostcastError):
    """A well-formed request names something that is unknown, or out of reach for now."""

    code = "#N/A"
