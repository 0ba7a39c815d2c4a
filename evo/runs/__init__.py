"""A run's folder: claiming it, filling it, and opening it again."""

from evo.report.summary import Summary
from evo.runs.files import data_hash, identify, save_result
from evo.runs.folder import BUDGETS, RunFolder, open_run, read_summary, stored_summary
from evo.runs.model import apply_model
from evo.runs.script import write_report

__all__ = [
    "BUDGETS",
    "RunFolder",
    "Summary",
    "apply_model",
    "data_hash",
    "identify",
    "open_run",
    "read_summary",
    "save_result",
    "stored_summary",
    "write_report",
]
