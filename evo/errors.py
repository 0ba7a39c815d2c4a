"""The errors that evo raises on purpose, and its warnings."""


class InputError(ValueError):
    """Data or a setting cannot be used. The command exits with status 2.

    Parameters
    ----------
    message : str
        Names the cause.

    Examples
    --------
    >>> from evo import Real
    >>> Real(2, 1)
    Traceback (most recent call last):
    evo.errors.InputError: Real(low=2, high=1, log=False): low must not be above high.
    """


class RunError(RuntimeError):
    """A run with valid input could not finish. The command exits with status 1.

    Parameters
    ----------
    message : str
        Names the cause, such as a full disk or a worker that died.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from evo import GeneticSelectorCV
    >>> try:
    ...     selector = GeneticSelectorCV(max_evaluations=5).fit(*load_iris(return_X_y=True))
    ... except RunError as error:
    ...     print(f"Try again later: {error}")
    """


class FreshStartWarning(UserWarning):
    """A checkpoint's work cannot be resumed, because evo or a library has changed since."""
