"""A run's summary in words, for the terminal and the report alike."""

from evo.assessment.baselines import BASELINES
from evo.report.summary import Summary

METHOD_NAMES = {"chance": "chance"} | {name: rival.label for name, rival in BASELINES.items()}
MOST_NAMES = 40
_SCORING_NAMES = {"r2": "R²", "roc_auc": "ROC AUC", "f1": "F1", "f1_macro": "macro F1"}


def scoring_name(scoring: str) -> str:
    return _SCORING_NAMES.get(scoring) or scoring.replace("neg_", "negated ").replace("_", " ")


def method_label(name: str) -> str:
    return METHOD_NAMES[name].removeprefix("the ").capitalize()


def number(value: float | None, scoring: str = "", sign: str = "") -> str:
    """Errors are in the target's units, so they keep digits where other scores keep decimals."""
    precision = ".4g" if scoring.startswith("neg_") else ".3f"
    return "undefined" if value is None else format(value, f"{sign}z{precision}")


def span(interval: list[float | None], scoring: str, sign: str = "") -> str:
    if None in interval:
        return "unknown"
    return " to ".join(number(end, scoring, sign) for end in interval)


def chosen_settings(summary: Summary) -> dict[str, str]:
    """Those that have an effect, by their short names."""
    return {
        name.rpartition("__")[2]: f"{value:.3g}" if isinstance(value, float) else str(value)
        for name, value in summary["best_params"].items()
        if name not in summary["unused_params"]
    }


def series(items: list[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def outer_design(summary: Summary) -> str:
    """Which rows the outer score comes from."""
    settings, rows = summary["settings"], f"{summary['n_test_rows']:,}"
    ordered, repeats = settings["time_ordered"], settings["repeats"]
    again = f", repeated with {repeats} seeds" * (repeats > 1)
    if settings["test"]:
        return f"the {rows} rows of a separate test file{again}"
    if settings["holdout"]:
        part = f"{settings['holdout'] * 100:g}% of the data"
        return f"the last {part}{again}" if ordered else f"a random {part}, held out{again}"
    n_folds = len(summary["outer_scores"]) // repeats
    return f"{n_folds} outer folds{' in time order' * ordered}{again}"


def verdict(summary: Summary) -> list[str]:
    """Sentences that say which baselines the search beats, and which do as well."""
    baselines = summary["baselines"]
    if None in baselines["chance"]["interval"]:
        return ["Too few rows or groups were tested to tell whether this beats chance."]
    by_verdict = {
        kind: [METHOD_NAMES[name] for name, b in baselines.items() if b["verdict"] == kind]
        for kind in ("better", "worse", "unclear")
    }
    sentences = []
    if baselines["chance"]["verdict"] != "better":
        by_verdict[baselines["chance"]["verdict"]].remove("chance")
        sentences.append("Not shown to beat chance: do not rely on this result.")
    if by_verdict["better"]:
        sentences.append(f"Better than {series(by_verdict['better'])}.")
    if by_verdict["worse"]:
        sentences.append(f"Worse than {series(by_verdict['worse'])}.")
    if tied := by_verdict["unclear"]:
        plural = len(tied) > 1 or tied[0].endswith("s")
        sentence = f"{series(tied)} {'do' if plural else 'does'} as well, within the uncertainty."
        sentences.append(sentence[0].upper() + sentence[1:])
    return sentences


def findings(summary: Summary) -> list[tuple[str, str]]:
    """(heading, text) lines, the outer score first."""
    scoring, selected = summary["scoring"], summary["selected"]
    score = f"{number(summary['outer_score'], scoring)} {scoring_name(scoring)} on unseen rows"
    interval = f"95% interval {span(summary['outer_interval'], scoring)}"
    lines = [("Outer score", f"{score} ({interval}; {outer_design(summary)})")]
    lines.append(("Verdict", " ".join(verdict(summary))))
    for name, baseline in summary["baselines"].items():
        sized = name in ("tree_filter", "tuning_alone")
        size = f" with {baseline['n_features']:,.0f} features" if sized else ""
        lead = number(baseline["difference"], scoring, "+")
        lead += f" ({span(baseline['interval'], scoring, '+')})"
        text = f"{number(baseline['score'], scoring)}{size}; the search's difference is {lead}"
        lines.append((f"  {method_label(name)}", text))
    if summary["p_value"] is not None:
        shuffles = summary["settings"]["permutations"]
        lines.append(("Permutation test", f"p = {summary['p_value']:.3g} ({shuffles:,} shuffles)"))
    if summary["outer_sizes"]:
        names = summary["selected_ranges"]
        rest = " and more (see selected.csv)" * (len(names) > MOST_NAMES)
        count = f"{len(selected):,} of {summary['n_features']:,}"
        lines.append(("Selected", f"{count}: {', '.join(names[:MOST_NAMES])}{rest}"))
    if summary["stability"] is not None:
        scale = "1: each outer split chose the same features; 0: unrelated ones"
        lines.append(("Stability", f"{summary['stability']:z.2f} ({scale})"))
    if params := chosen_settings(summary):
        lines.append(("Settings", ", ".join(f"{name}={value}" for name, value in params.items())))
    own = f"{number(summary['search_score'], scoring)}, after {summary['n_evaluations']:,}"
    lines.append(("Search score", f"{own} candidates. It is optimistic: do not report it."))
    return lines + [("Warning", text) for text in summary["warnings"]]
