"""report.html: one page that needs no other file, and runs no script."""

from pathlib import Path

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from evo.assessment import Assessment
from evo.report import findings
from evo.report.figures import Picture
from evo.report.spectra import chosen_runs
from evo.report.summary import Summary
from evo.report.text import printable


def render_report(
    summary: Summary, result: Assessment, pictures: dict[str, Picture], head: list[tuple[str, str]]
) -> str:
    """`head` is the description of the data, as (heading, text) lines."""
    environment = Environment(
        loader=PackageLoader("evo.report", "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: value if isinstance(value, Markup) else printable(value),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # matplotlib has escaped the text in them.
    svg = {name: Markup(p.svg[p.svg.index("<svg") :]) for name, p in pictures.items()}
    template = environment.get_template("report.html.jinja")
    results = result.search.cv_results_
    return template.render(
        summary,
        summary=summary,
        say=findings,
        svg=svg,
        head=head,
        data_name=Path(summary["source"]).name,
        chosen=_chosen(result),
        smaller=_smaller(result),
        chose_top_score=results["rank_test_score"][result.search.best_index_] == 1,
        smooth_fitness=not np.allclose(
            results["fitness"], results["mean_test_score"], equal_nan=True
        ),
    )


def _chosen(result: Assessment) -> list[tuple[str, float]]:
    """The final subset's names or ranges with their mean frequencies, the highest first."""
    if result.frequency is None or result.feature_names is None:
        return []
    runs, frequency = chosen_runs(result.feature_names, result.search.support_), result.frequency
    return sorted(((text, frequency[run].mean()) for text, run in runs), key=lambda row: -row[1])


def _smaller(result: Assessment) -> list[tuple[int, float, list[str]]]:
    """The size, search score and names of the front's subsets below the final one's size."""
    if result.feature_names is None:
        return []
    front, names = result.search.pareto_front_, result.feature_names
    return [
        (mask.sum(), score, [text for text, _ in chosen_runs(names, mask)])
        for mask, score in zip(front["support"], front["score"], strict=True)
        if mask.sum() < result.search.support_.sum()
    ]
