"""Names and numbers, as the terminal, the report and the plots all give them."""

import re
from collections.abc import Sequence
from math import floor, isnan, log10

from evo.assessment.scores.names import scoring_name, sign_of

type Span = Sequence[float | None]


def signed_name(scoring: str) -> str:
    """For where scikit-learn's own values are shown, of which higher ones are better."""
    return f"{'negated ' * (sign_of(scoring) < 0)}{scoring_name(scoring)}"


def heading(text: str) -> str:
    """A phrase by itself, as in a table."""
    text = text.removeprefix("the ").removeprefix("a ")
    return text[:1].upper() + text[1:]


def number(value: float | None, in_units: bool = False, sign: str = "", like: Span = ()) -> str:
    """Scores get three decimals. What is in the target's units gets three digits, or as many
    decimals as the largest of the values that it is shown with.
    """
    if value is None or isnan(value):
        return "undefined"
    largest = max(abs(each) for each in (value, *like) if each is not None)
    if not in_units or largest == 0:
        return f"{value:{sign}z.3f}"
    if not 1e-4 <= largest < 1e9:
        return f"{value:{sign}z.2e}"
    return f"{value:{sign}z,.{max(2 - floor(log10(largest)), 0)}f}"


def span(interval: Span, in_units: bool = False, sign: str = "") -> str:
    ends = [number(end, in_units, sign, interval) for end in interval]
    return "unknown" if "undefined" in ends else " to ".join(ends)


def score(value: float | None, scoring: str) -> str:
    return number(value and sign_of(scoring) * value, sign_of(scoring) < 0)


def score_span(interval: Span, scoring: str) -> str:
    sign = sign_of(scoring)
    return span([end and sign * end for end in interval[::sign]], sign < 0)


def lead(difference: float | None, interval: Span, scoring: str) -> str:
    """By how much the search is better, with the interval."""
    in_units = sign_of(scoring) < 0
    return f"{number(difference, in_units, '+', interval)} ({span(interval, in_units, '+')})"


def shown_lead(difference: float | None, interval: Span, scoring: str) -> float:
    """The difference, as far as `lead` shows it."""
    return float(number(difference or 0, sign_of(scoring) < 0, like=interval).replace(",", ""))


def series(items: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def leaves(step: object) -> list[object]:
    """The estimators in a step, which may be a pipeline or a ``ColumnTransformer``."""
    if parts := getattr(step, "steps", None) or getattr(step, "transformers", None):
        return [leaf for _, part, *_ in parts for leaf in leaves(part)]
    return [step] if hasattr(step, "fit") else []


def call_text(estimator: object) -> str:
    """Such as "SVC(C=2.15)", or "FunctionTransformer(func=arcsinh)"."""
    text = re.sub(
        r"<u?func(?:tion)? '?([\w.<>]*\w)[^>]*>+", r"\1", " ".join(repr(estimator).split())
    )
    return re.sub(r"\d+\.\d{6,}(e-?\d+)?", lambda found: f"{float(found[0]):.3g}", text)


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if round(count) == 1 else 's'}"
