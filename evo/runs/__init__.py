"""A run's folder: claiming it, filling it, and opening it again."""

from evo.runs.files import identify, save_result
from evo.runs.folder import BUDGETS, RunFolder, open_run, read_summary, stored_summary
from evo.runs.model import apply_model

__all__ = [
    "BUDGETS",
    "RunFolder",
    "apply_model",
    "identify",
    "open_run",
    "read_summary",
    "save_result",
    "stored_summary",
]
