"""A run's summary in words, for the terminal and the report alike.

Runs of the first release lack the later keys, so those are read with ``get``.
"""

from evo.assessment.baselines import BASELINES
from evo.assessment.fitting.trial import FEW_ROWS
from evo.assessment.scores.metrics import LABELS
from evo.assessment.scores.verdict import read_verdict
from evo.report.summary import Summary
from evo.report.words import (
    counted,
    heading,
    lead,
    number,
    score,
    score_span,
    scoring_name,
    series,
    shown_lead,
    sign_of,
    span,
)

MOST_NAMES = 40
IN_UNITS = ("rmse", "mae", "bias")
_HEADLINE_METRICS = ("roc_auc", "sensitivity", "specificity", "r2", "rmse", "mae")


def findings(summary: Summary) -> list[tuple[str, str]]:
    """(heading, text) lines, the outer score first."""
    scoring = summary["scoring"]
    outer = f"{score(summary['outer_score'], scoring)} {scoring_name(scoring)} on unseen rows"
    interval = f"95% interval {score_span(summary['outer_interval'], scoring)}"
    lines = [("Outer score", f"{outer} ({interval}; {outer_design(summary)})")]
    if summary.get("split_by", "rows") != "rows" and summary.get("split_reason"):
        lines.append(("Split", summary["split_reason"]))
    lines.append(("Verdict", " ".join(verdict(summary))))
    for name, baseline in compared(summary).items():
        lines.append((f"  {heading(method_name(name, baseline))}", _against(baseline, scoring)))
    if single := summary.get("single_winner"):
        committee = f"a committee of {summary['n_members']}"
        lines.append(("Single winner", f"{_against(single, scoring)}. The search is {committee}."))
    if summary["p_value"] is not None:
        shuffles = summary.get("n_permutations") or summary["settings"]["permutations"]
        lines.append(("Permutation test", f"p = {summary['p_value']:.3g} ({shuffles:,} shuffles)"))
    if metrics := summary.get("metrics"):
        shown = [name for name in _HEADLINE_METRICS if name in metrics and name != scoring]
        texts = [f"{LABELS[name]} {number(metrics[name], name in IN_UNITS)}" for name in shown]
        lines += [("Metrics", ", ".join(texts))] * bool(texts)
    if summary.get("positive") is not None:
        lines.append(("Positive class", f"{summary['positive']}{threshold_note(summary)}"))
    lines += _of_the_model(summary)
    own = f"{score(summary['search_score'], scoring)}, after {summary['n_evaluations']:,}"
    lines.append(("Search score", f"{own} candidates. {search_score_caveat(summary)}"))
    return lines + [("Warning", text) for text in summary["warnings"]]


def verdict(summary: Summary) -> list[str]:
    """Sentences that set the search against chance, and against the strongest baseline."""
    rivals, sentences = compared(summary), []
    if chance := rivals.pop("chance", None):
        if None in chance["interval"]:
            return ["Too few rows or groups were tested to tell whether this beats chance."]
        beaten = chance["verdict"] == "better"
        doubt = "Not shown to beat chance: do not rely on this result."
        sentences.append("Better than chance." if beaten else doubt)
    same = [each["label"] for each in summary["baselines"].values() if each.get("is_the_search")]
    if same:
        sentences.append(f"The search kept every feature, so it is the same as {series(same)}.")
    rivals = {name: rival for name, rival in rivals.items() if rival["score"] is not None}
    if not rivals:
        return sentences
    name, strongest = max(rivals.items(), key=lambda item: item[1]["score"])
    named = f"the strongest {'other ' * bool(same)}baseline, {method_name(name, strongest)}"
    if strongest["verdict"] != "unclear":
        gap = number(abs(strongest["difference"]), sign_of(summary["scoring"]) < 0)
        return [*sentences, f"{strongest['verdict'].capitalize()} than {named}, by {gap}."]
    if strongest.get("about_equal"):
        return [*sentences, f"About equal to {named}."]
    lean = reading(strongest, summary["scoring"]).partition(", ")[2]
    ending = f"; the search {lean}." if lean else "."
    return [*sentences, f"Too few rows to tell it from {named}{ending}"]


def compared(summary: Summary) -> dict[str, Summary]:
    """The baselines that differ from the search."""
    baselines = summary["baselines"]
    return {name: each for name, each in baselines.items() if not each.get("is_the_search")}


def reading(baseline: Summary, scoring: str) -> str:
    difference = shown_lead(baseline["difference"], baseline["interval"], scoring)
    return read_verdict(baseline["verdict"], baseline.get("about_equal", False), difference)


def search_score_caveat(summary: Summary) -> str:
    """Candidates on a long table learn from samples, which can outweigh the luck of the winner."""
    own, outer = summary["search_score"], summary["outer_score"]
    if summary["n_rows"] > FEW_ROWS and None not in (own, outer) and own < outer:
        return "It is low, as candidates learnt from fewer rows: do not report it."
    return "It is optimistic: do not report it."


def method_name(name: str, baseline: Summary) -> str:
    return baseline.get("label") or (BASELINES[name].label if name in BASELINES else name)


def chosen_settings(summary: Summary) -> dict[str, str]:
    """Those that have an effect, by their short names."""
    return {
        name.rpartition("__")[2]: f"{value:.3g}" if isinstance(value, float) else str(value)
        for name, value in summary["best_params"].items()
        if name not in summary["unused_params"]
    }


def outer_design(summary: Summary) -> str:
    """Which rows the outer score comes from."""
    settings, rows = summary.get("settings", {}), f"{summary['n_test_rows']:,}"
    ordered = summary.get("split_by") == "time" or bool(settings.get("time_ordered"))
    repeats = summary.get("n_repeats") or settings["repeats"]
    again = f", repeated with {repeats} seeds" * (repeats > 1)
    n_folds = len(summary["outer_scores"]) // repeats
    if settings.get("test"):
        return f"the {rows} rows of a separate test file{again}"
    if n_folds == 1:
        return f"the last {rows} rows{again}" if ordered else f"{rows} held-out rows{again}"
    return f"{n_folds} outer folds{' in time order' * ordered}{again}"


def threshold_note(summary: Summary) -> str:
    if not summary.get("sensitivity_sought"):
        return ""
    sought = f"set for a sensitivity of {summary['sensitivity_sought']:g}"
    return f", from a probability of {summary['threshold']:.3g} ({sought})"


def metric_text(summary: Summary, name: str) -> tuple[str, str, str]:
    """A metric's label, value and interval."""
    value, interval = summary["metrics"][name], summary["metric_intervals"][name]
    return (
        LABELS[name],
        number(value, name in IN_UNITS, like=interval),
        span(interval, name in IN_UNITS),
    )


def _against(baseline: Summary, scoring: str) -> str:
    size = f" with {counted(baseline['n_features'], 'feature')}" if baseline["n_features"] else ""
    ahead = lead(baseline["difference"], baseline["interval"], scoring)
    return f"{score(baseline['score'], scoring)}{size}; lead {ahead}: {reading(baseline, scoring)}"


def _of_the_model(summary: Summary) -> list[tuple[str, str]]:
    lines = []
    if summary["outer_sizes"]:
        names = summary["selected_ranges"]
        rest = " and more (see selected.csv)" * (len(names) > MOST_NAMES)
        count = f"{len(summary['selected']):,} of {summary['n_features']:,}"
        lines.append(("Selected", f"{count}: {', '.join(names[:MOST_NAMES])}{rest}"))
    if curve := summary.get("size_curve"):
        points = [f"{p['n_features']:,}: {score(p['score'], summary['scoring'])}" for p in curve]
        lines.append(("Score by size", ", ".join(points)))
    if summary["stability"] is not None:
        scale = "1: each outer split chose the same features; 0: unrelated ones"
        lines.append(("Stability", f"{summary['stability']:z.2f} ({scale})"))
    if summary.get("model"):
        lines.append(("Model", summary["model"]))
    if params := chosen_settings(summary):
        lines.append(("Settings", ", ".join(f"{name}={value}" for name, value in params.items())))
    return lines
