"""What ``evo select`` and ``evo tune`` do: read, assess, write the folder, print the result."""

import shlex
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning, FitFailedWarning

from evo.assessment import Assessment, OrderedSplit, assess
from evo.cli.configure import Settings, describe_search, make_search
from evo.cli.flags import DataFlags
from evo.cli.search_flags import JobFlags
from evo.cli.separate_test import append_test_rows
from evo.cli.splitting import in_split_order, with_test_groups
from evo.cli.terminal import print_facts, print_json, say
from evo.data import Dataset
from evo.errors import RunError
from evo.report.findings import findings
from evo.report.folder import CHECKPOINT, REPORT, open_run, read_summary
from evo.report.summary import library_versions, summarise
from evo.search.fingerprint import fingerprint

REWORDED: dict[type[Warning], str] = {
    ConvergenceWarning: "Some fits ended at their iteration limit. They are scored as they are.",
    FitFailedWarning: "In one of the searches, {}",
}


def run(source: str, flags: DataFlags, settings: Settings, job: JobFlags) -> None:
    dataset = rows = flags.load(source)
    head = dataset.describe()
    if settings["test"]:
        rows, notes = append_test_rows(dataset, settings["test"], flags)
        rows = with_test_groups(dataset, rows, settings["test"], flags)
        head += [("Test file", note) for note in notes]
    rows = in_split_order(rows, len(dataset.y))
    settings = settings | {"time_ordered": dataset.structure.times is not None}
    if not job.quiet:
        print_facts(head, stderr=True)
        say(stderr=True)
    search, settings = make_search(
        settings | {"target": dataset.target, "groups": flags.groups},
        dataset,
    )
    identity = {
        "command": settings["command"],
        "command_line": shlex.join(["evo", *sys.argv[1:]]),
        "source": source,
        "data_hash": fingerprint((rows.X, rows.y, rows.groups, len(dataset.y))),
        "seed": settings["seed"],
        "settings": settings,
        "versions": library_versions(),
        **dataset.summary(),
        "reading": flags.reading(),
        "schema": dataset.schema,
    }
    with open_run(job.out, f"{Path(source).stem}-{settings['command']}", identity) as folder:
        if not (summary := folder.finished()):
            if not job.quiet:
                say(describe_search(settings, rows.groups), stderr=True)
                say(f"{'Saving to' if folder.is_new else 'Resuming'} {folder.path}", stderr=True)
            checkpoint = str(folder.path / CHECKPOINT)
            search.set_params(checkpoint=checkpoint, n_jobs=job.jobs, verbose=int(not job.quiet))
            try:
                result, results = _assess(search, rows, len(dataset.y), settings)
            except (KeyboardInterrupt, SystemExit, RunError):
                again = f"--out {shlex.quote(str(folder.path))}"
                say(f"Stopped. To resume, repeat the command with {again}", stderr=True)
                raise
            from evo.report.files import run_files  # matplotlib and skops are slow to import

            folder.finish(results, run_files(identity | results, result, rows.X, rows.rows, head))
            summary = read_summary(folder.path)
    if job.as_json:
        print_json({k: v for k, v in summary.items() if k != "schema"} | {"out": str(folder.path)})
    else:
        print_facts([*findings(summary), ("Report", folder.path / REPORT)])


def _assess(
    search: Any, data: Dataset, n_train: int, settings: Settings
) -> tuple[Assessment, dict]:
    cv = settings["holdout"] or settings["outer_cv"]
    if settings["test"]:
        cv = [np.split(np.arange(len(data.y)), [n_train])]
    elif settings["time_ordered"]:
        cv = OrderedSplit(settings["outer_cv"], settings["holdout"])
    repeats, permutations = settings["repeats"], settings["permutations"]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        result = assess(search, data.X, data.y, data.groups, cv, repeats, permutations, refit=True)
    # Each of the searches gives much the same warning, so one of a kind is enough.
    kinds = {w.category: " ".join(str(w.message).split()) for w in caught}
    messages = [REWORDED.get(kind, "{}").format(text) for kind, text in kinds.items()]
    return result, summarise(result) | {"warnings": messages}
