"""Score the default selection and its rivals on unseen rows of 28 public data sets."""

import math
from pathlib import Path

import numpy as np
import pandas as pd
import protocol
import rivals
from sklearn.model_selection import ShuffleSplit, StratifiedShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from evo import GeneticSelectorCV, compare, informed_toolbox

KINDS = {
    "classes": "breast_cancer colon madelon Prostate-GE warpAR10P leukemia TOX-171 arcene GLIOMA "
    "Yale Sonar Ionosphere WaveformEW musk Arrhythmia PCMAC",
    "radiomics": "WORC-GIST WORC-Lipo Arita2018 Song2020 Ramella2018 Deng2023",
    "quantities": "diabetes gasoline riboflavin kin8nm cpu_act concrete",
}
SETS = {kind: names.split() for kind, names in KINDS.items()}
SCORINGS = {"classes": "accuracy", "radiomics": "roc_auc", "quantities": "r2"}
SCORING_OF = {name: SCORINGS[kind] for kind, names in SETS.items() for name in names}
# No constant was fitted to these.
UNTOUCHED = "colon warpAR10P arcene GLIOMA Sonar musk WORC-GIST Song2020 diabetes kin8nm"
LIMIT = 10
Methods = dict[str, object]


class AtLimit(GeneticSelectorCV):
    """A search without a limit, whose result is its front's best small subset."""

    def fit(self, X: np.ndarray, y: np.ndarray, **metadata) -> AtLimit:
        vars(self).update(vars(super().fit(X, y, **metadata).at_size(LIMIT, X, y)))
        return self


def start_at_final_size(problem):
    """The default search, but its result is the start's ranking and settings at the same size."""
    toolbox, space = informed_toolbox(problem), problem.space
    propose = toolbox.propose

    def start(population):
        size = space.masks.size(space.parts(propose(population)[0])[0].bits)
        bits = space.masks.top(problem.prior.order, size)
        return space.individual(bits, problem.prior.alleles), -math.inf

    toolbox.propose = start
    return toolbox


def without_limit(scoring: str) -> Methods:
    search = {"cv": rivals.folds(scoring), "scoring": scoring}
    return {
        "evo": GeneticSelectorCV(**search),
        **rivals.on_all_features(scoring),
        "evo's start": GeneticSelectorCV(toolbox=start_at_final_size, **search),
    }


def with_limit(scoring: str) -> Methods:
    return {
        "evo": GeneticSelectorCV(max_features=LIMIT, cv=rivals.folds(scoring)),
        **rivals.on_top_features(LIMIT),
        f"evo's at_size({LIMIT})": AtLimit(cv=rivals.folds(scoring)),
    }


def with_fixed_svc(scoring: str) -> Methods:
    return {
        "evo": GeneticSelectorCV(make_pipeline(StandardScaler(), SVC()), cv=rivals.folds(scoring)),
        "tree filter": rivals.standardised(rivals.TreeFilter()),
    }


STUDIES = {
    "quality": ("The default search", without_limit, list(SCORING_OF)),
    "quality_limited": (f"At most {LIMIT} features", with_limit, SETS["classes"]),
    "quality_fixed": ("A user's own SVC()", with_fixed_svc, SETS["classes"]),
}


def run(make, names: list[str], arguments) -> pd.DataFrame:
    """Give one row for each data set, method and seed."""
    datasets = {name: protocol.load(arguments.data, name) for name in names}
    by_set = {name: make(SCORING_OF[name]) for name in names}
    labels = [label for label in by_set[names[0]] if not arguments.only or label in arguments.only]
    splitters = {
        name: (ShuffleSplit if SCORING_OF[name] == "r2" else StratifiedShuffleSplit)(
            1, train_size=protocol.n_training_rows(len(y))
        )
        for name, (_, y) in datasets.items()
    }
    return compare(
        {label: {name: by_set[name][label] for name in names} for label in labels},
        datasets,
        cv=splitters,
        n_repeats=arguments.seeds,
        scoring={name: SCORING_OF[name] for name in names},
        random_state=arguments.first_seed,
        n_jobs=arguments.jobs,
        checkpoint=arguments.checkpoint,
        independent_rows=True,
    ).scores


def tables(scores: pd.DataFrame) -> list[str]:
    """Lay out score / features for each group of sets and for each set, with evo's lead."""
    methods, names = list(scores["method"].unique()), list(scores["data"].unique())
    others = [method for method in methods if not method.startswith("evo")]
    groups = {"all": names, "untouched": UNTOUCHED.split(), **SETS}
    groups = {label: [name for name in group if name in names] for label, group in groups.items()}

    def line(label: str, group: list[str]) -> list[str]:
        part = scores[scores["data"].isin(group)]
        by_seed = part.pivot_table("score", "repeat", "method")
        sizes = np.exp(np.log(part["n_features"].clip(lower=1)).groupby(part["method"]).mean())
        cells = [f"{by_seed[method].mean():.3f} / {sizes[method]:.0f}" for method in methods]
        best = by_seed[others].mean().idxmax()
        return [label, *cells, protocol.paired(by_seed["evo"] - by_seed[best])]

    header = [*methods, "evo less the best rival"]
    lines = [line(f"{label} ({len(group)})", group) for label, group in groups.items() if group]
    seconds = np.exp(np.log(scores["cpu_seconds"]).groupby(scores["method"]).mean())
    lines.append(["CPU seconds", *(f"{seconds[method]:.2f}" for method in methods), ""])
    starred = {name: name + " \\*" * (name in groups["untouched"]) for name in names}
    each = [line(label, [name]) for name, label in starred.items()]
    return [protocol.table(["sets", *header], lines), protocol.table(["set", *header], each)]


def main() -> None:
    parser = protocol.parser(__doc__)
    parser.add_argument("--study", choices=STUDIES, default="quality")
    parser.add_argument("--first-seed", type=int, default=10)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--checkpoint", type=Path, help="a folder from which a run resumes")
    parser.add_argument("--only", nargs="+", help="run just these methods, and publish nothing")
    arguments = parser.parse_args()
    title, make, names = STUDIES[arguments.study]
    scores = run(make, names, arguments)
    if len(failed := scores[scores["score"].isna()]):
        raise SystemExit(failed.to_string())
    if arguments.only:
        print(scores.pivot_table(["score", "cpu_seconds"], "data", "method").round(3).to_string())
        return
    last_seed = arguments.first_seed + arguments.seeds - 1
    legend = (
        f"Score on unseen rows / number of features, over seeds {arguments.first_seed} to "
        f"{last_seed}. Sizes and times are geometric means, and intervals are over the seeds. "
        "\\* marks the untouched sets. See [the protocol](../docs/benchmarks.md#selection)."
    )
    peers = ("python-glmnet", "abess")
    protocol.publish(arguments.out, arguments.study, title, legend, *tables(scores), peers=peers)


if __name__ == "__main__":
    main()
