"""report.html: one page that needs no other file, and runs no script."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from evo.assessment import Assessment
from evo.assessment.fitting.trial import FEW_ROWS
from evo.report import findings, words
from evo.report.figures import Picture
from evo.report.methods import is_smoothed, methods_paragraph
from evo.report.plots.quantities import MOST_DOTS
from evo.report.ranking import ranked_features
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
    search = result.final_search
    results = search.cv_results_
    return template.render(
        summary,
        summary=summary,
        say=findings,
        words=words,
        svg=svg,
        head=head,
        data_name=Path(summary["source"]).name,
        ranked=[] if result.importances is None else _ranked(result),
        methods=methods_paragraph(summary, result),
        is_sampled=max(len(train) for train, _ in result.splits) > FEW_ROWS,
        few_rows=FEW_ROWS,
        most_dots=MOST_DOTS,
        chose_top_score=results["rank_test_score"][search.best_index_] == 1,
        smooth_fitness=is_smoothed(search),
    )


def _ranked(result: Assessment) -> list[dict[str, Any]]:
    """The table of chosen features, in which a missing value is None."""
    table = ranked_features(result).astype(object)
    return table.where(table.notna(), None).to_dict("records")
