"""report.html: one page that needs no other file, and runs no script."""

from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from evo.assessment import Assessment
from evo.report import findings
from evo.report.figures import Picture
from evo.report.folder import Summary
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
        chose_top_score=results["rank_test_score"][result.search.best_index_] == 1,
        smooth_fitness=not np.allclose(
            results["fitness"], results["mean_test_score"], equal_nan=True
        ),
    )


def _chosen(result: Assessment) -> list[tuple[Any, float]]:
    """The final subset's names and frequencies, the most frequent first."""
    if result.frequency is None or result.feature_names is None:
        return []
    chosen = np.flatnonzero(result.search.support_)
    chosen = chosen[np.argsort(-result.frequency[chosen], kind="stable")]
    return list(zip(result.feature_names[chosen], result.frequency[chosen], strict=True))
