"""The errors that evo raises on purpose."""


class InputError(ValueError):
    """Data or a setting cannot be used. The command exits with status 2."""


class RunError(RuntimeError):
    """A run with valid input could not finish. The command exits with status 1."""
