"""What ``evo select`` and ``evo tune`` do: read, assess, write the folder, print the result."""

import shlex
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path

from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning, FitFailedWarning

from evo.assessment import Assessment, assess
from evo.cli.configure import Settings, describe_search, make_search, with_defaults
from evo.cli.flags import DataFlags
from evo.cli.outer_splits import HELD_OUT, OuterCV, one_part_is_enough, outer_splits
from evo.cli.search_flags import JobFlags
from evo.cli.stored import OUTER_SPLITS, read_as_stored, settings_as_stored
from evo.cli.terminal import print_facts, print_json, say
from evo.data import Dataset, append_test_rows, in_split_order, with_exact_copies_tied
from evo.errors import FreshStartWarning, RunError
from evo.report.findings import findings
from evo.runs import RunFolder, Summary, data_hash, identify, open_run, save_result, stored_summary

REWORDED: dict[type[Warning], str] = {
    ConvergenceWarning: "Some fits ended at their iteration limit. They are scored as they are.",
    FitFailedWarning: "In one of the searches, {}",
}


@dataclass
class Request:
    """A command, with its data read and everything that it left unsaid filled in."""

    flags: DataFlags
    settings: Settings
    train: Dataset
    assessed: Dataset  # in the order of the splits, and with the rows of --test
    head: list[tuple[str, str]]  # the reading, in words


def run(source: str, flags: DataFlags, settings: Settings, said: set[str], job: JobFlags) -> None:
    """Carry out a command. `said` names the flags that were given."""
    request = _read(source, flags, settings, said, job.out)
    if not job.quiet:
        print_facts(request.head, stderr=True)
        say(stderr=True)
    train, assessed = request.train, request.assessed
    settings = with_defaults(request.settings, train)
    search, procedure = make_search(settings, train)
    cv, cautions = outer_splits(settings, assessed, len(train.y), search.cv)
    cautions += filter(None, [train.structure.caution])
    identity = _identity(request, settings)

    with open_run(job.out, f"{Path(source).stem}-{settings['command']}", identity) as folder:
        if not folder.is_finished():
            cautions += (stale := folder.stale_scores())
            if not job.quiet:
                verb = "Saving to" if folder.is_new else "Resuming"
                for line in *cautions, describe_search(settings, assessed), f"{verb} {folder.path}":
                    say(line, stderr=True)
            verbose = int(not job.quiet)
            search.set_params(checkpoint=str(folder.checkpoint), n_jobs=job.jobs, verbose=verbose)
            try:
                result, warned = _assess(procedure, assessed, cv, settings)
                if stale:
                    warned.pop(FreshStartWarning, None)  # which would say the same
                cautions += warned.values()
                save_result(folder, result, assessed.X, assessed.rows, request.head, cautions)
            except KeyboardInterrupt, SystemExit, RunError:
                again = f"--out {shlex.quote(str(folder.path))}"
                say(f"Stopped. To resume, repeat the command with {again}", stderr=True)
                raise
    _print_result(folder, job.as_json)


def _read(
    source: str, flags: DataFlags, settings: Settings, said: set[str], out: Path | None
) -> Request:
    def load(flags: DataFlags) -> Dataset:
        return flags.load(source, keep=settings.get("keep") or ())

    stored, notes = stored_summary(out), []
    if stored and stored["command"] == settings["command"]:
        settings = settings_as_stored(stored, settings, said)
        flags, train = read_as_stored(stored, flags, said, load)
        if settings.get("first_release"):
            train = with_exact_copies_tied(train, stored["split_reason"])
    else:
        train = load(flags)
        if not said & OUTER_SPLITS and one_part_is_enough(train):
            settings = settings | {"holdout": HELD_OUT}
            why = "so many rows give a precise score. --outer-cv 5 uses folds, and takes longer"
            notes.append(("Outer split", f"{HELD_OUT:.0%} of the rows are held out once: {why}."))
    assessed = train
    if test := settings["test"]:
        assessed, on_file = append_test_rows(train, test, **flags.for_new_rows())
        notes += [("Test file", note) for note in on_file]
    on_splits = ("groups", "time", "time_ordered", "independent_rows")
    settings |= {"target": train.target} | {name: getattr(flags, name) for name in on_splits}
    assessed = in_split_order(assessed, len(train.y))
    return Request(flags, settings, train, assessed, train.describe() + notes)


def _identity(request: Request, settings: Settings) -> Summary:
    train, assessed, flags = request.train, request.assessed, request.flags
    facts = {"source": train.source, **train.summary(), "schema": train.schema}
    facts |= {"reading": flags.reading(), "data_flags": flags.keywords()}
    digest = data_hash(assessed.X, assessed.y, assessed.groups, len(train.y))
    return identify(facts, digest, settings, shlex.join(["evo", *sys.argv[1:]]))


def _assess(
    procedure: BaseEstimator, data: Dataset, cv: OuterCV, settings: Settings
) -> tuple[Assessment, dict[type[Warning], str]]:
    """The assessment, and its warnings by their kind."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        result = assess(
            procedure,
            data.X,
            data.y,
            data.groups,
            cv,
            settings["repeats"],
            settings["permutations"],
            refit=True,
            positive=settings["positive"],
            sensitivity=settings["sensitivity"],
            independent_rows=True,  # the groups hold any copies already
        )
    # Each of the searches gives much the same warning, so one of a kind is enough.
    kinds = {w.category: " ".join(str(w.message).split()) for w in caught}
    return result, {kind: REWORDED.get(kind, "{}").format(text) for kind, text in kinds.items()}


def _print_result(folder: RunFolder, as_json: bool) -> None:
    summary = folder.summary()
    if as_json:
        shown = {key: value for key, value in summary.items() if key != "schema"}
        print_json(shown | {"out": str(folder.path)})
    else:
        notes = [("Note", sentence) for sentence in summary.get("lacks", [])]
        print_facts([*findings(summary), *notes, ("Report", folder.report)])
