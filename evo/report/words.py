"""Names and numbers, as the terminal, the report and the plots all give them."""

from collections.abc import Sequence

_SCORING_NAMES = {
    "r2": "R²",
    "d2": "D²",
    "matthews_corrcoef": "Matthews correlation",
    "f1_macro": "macro F1",
    "neg_root_mean_squared_error": "RMSE",
    "neg_mean_absolute_error": "MAE",
    "neg_brier_score": "Brier score",
}
Span = Sequence[float | None]


def scoring_name(scoring: str) -> str:
    """An error has its usual name, and is shown as a positive number: see `sign_of`."""
    words = scoring.removeprefix("neg_").replace("roc_auc", "ROC AUC").replace("f1", "F1")
    return _SCORING_NAMES.get(scoring) or words.replace("_", " ")


def signed_name(scoring: str) -> str:
    """For where scikit-learn's own values are shown, of which higher ones are better."""
    return f"{'negated ' * (sign_of(scoring) < 0)}{scoring_name(scoring)}"


def sign_of(scoring: str) -> int:
    return -1 if scoring.startswith("neg_") else 1


def heading(text: str) -> str:
    """A phrase by itself, as in a table."""
    text = text.removeprefix("the ").removeprefix("a ")
    return text[:1].upper() + text[1:]


def number(value: float | None, in_units: bool = False, sign: str = "") -> str:
    """What is in the target's units keeps digits, where other scores keep decimals."""
    if value is None or value != value:
        return "undefined"
    precision = ".3f" if not in_units else ",.0f" if 1000 <= abs(value) < 1e9 else ".3g"
    return format(value, f"{sign}z{precision}")


def span(interval: Span, in_units: bool = False, sign: str = "") -> str:
    ends = [number(end, in_units, sign) for end in interval]
    return "unknown" if "undefined" in ends else " to ".join(ends)


def score(value: float | None, scoring: str) -> str:
    return number(value and sign_of(scoring) * value, sign_of(scoring) < 0)


def score_span(interval: Span, scoring: str) -> str:
    sign = sign_of(scoring)
    return span([end and sign * end for end in interval[::sign]], sign < 0)


def lead(difference: float | None, interval: Span, scoring: str) -> str:
    """By how much the search is better, with the interval."""
    in_units = sign_of(scoring) < 0
    return f"{number(difference, in_units, '+')} ({span(interval, in_units, '+')})"


def series(items: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if round(count) == 1 else 's'}"
