"""Summaries that the first release wrote, in today's terms."""

import shlex
from itertools import pairwise

from evo.report.summary import Summary

# What that release did, for the settings that it did not have.
FIRST_SETTINGS = {"time": None, "independent_rows": True, "first_release": True}
# It gave these scorings the class 1.
TWO_CLASS_SCORINGS = ("f1", "precision", "recall", "jaccard", "average_precision")
UNCHECKED_SPLITS = (
    "An earlier release began this run, so its splits were not checked for repeated subjects, "
    "near copies or drift in time. A run with a new --out checks them."
)
FEWER_RESULTS = (
    "As an earlier release finished it, it has no probabilities, metrics, size curve or "
    "importances, and fewer baselines. To add them, raise its budget, or use a new --out."
)


def upgraded(summary: Summary) -> Summary:
    """The summary with how to repeat its run, how its rows were split, and what it ``lacks``."""
    if "data_flags" not in summary:
        return _of_first_release(summary) | {"lacks": [UNCHECKED_SPLITS, FEWER_RESULTS]}
    if summary["settings"].get("first_release"):  # it has been extended since
        return summary | {"lacks": [UNCHECKED_SPLITS]}
    return summary


def _of_first_release(summary: Summary) -> Summary:
    settings = FIRST_SETTINGS | summary["settings"]
    if summary["command"] == "tune":
        settings["members"] = 1
    if settings["scoring"] in TWO_CLASS_SCORINGS and "1" in summary["classes"]:
        settings["positive"] = "1"
    flags = {name: settings[name] for name in ("groups", "time_ordered", "independent_rows")}
    flags["drop"] = [name for name, why in summary["ignored_reasons"].items() if why == "--drop"]
    flags["task"] = summary["task"]
    words = [part for word in shlex.split(summary["command_line"]) for part in word.split("=", 1)]
    after = dict(pairwise(words))  # the file of labels is named nowhere else
    flags["labels"] = after.get("--labels")
    is_a_column = summary["target"] in summary["schema"] and not flags["labels"]
    flags["target"] = summary["target"] if is_a_column else after.get("--target")
    if any("matched to rows by their order" in note for note in summary["notes"]):
        flags["join"] = "order"
    if settings["time_ordered"]:
        split_by, how = "time", "In the file's order, always training on earlier rows"
    elif summary["n_groups"]:
        split_by, how = "groups", f"By {summary['n_groups']:,} groups, kept whole"
    else:
        split_by, how = "rows", "By rows, at random"
    return summary | {
        "settings": settings,
        "data_flags": summary["reading"] | flags,
        "split_by": split_by,
        "split_reason": f"{how}, as when this run began.",
    }
