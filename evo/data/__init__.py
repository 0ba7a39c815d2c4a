"""Read tables, arrays and image folders as data for a search.

`sources` picks a reader from `formats` or `delimited`, which gives a `Table`. `labels` joins other
tables to it, `cells` types its columns, and `load` gives each its role in a `Dataset`. `structure`
finds how the rows must be split, and `new_rows` holds another file against the `schema`.
"""

from evo.data.columns import find_columns
from evo.data.dataset import Dataset
from evo.data.formats.images import hue_histogram
from evo.data.load import load_dataset
from evo.data.new_rows import NewRows, load_features
from evo.data.scales import name_forms, on_scale
from evo.data.schema import Schema, stored_schema
from evo.data.separate_test import append_test_rows
from evo.data.split_rows import check_test_times, in_split_order, with_exact_copies_tied
from evo.data.table import listing

__all__ = [
    "Dataset",
    "NewRows",
    "Schema",
    "append_test_rows",
    "check_test_times",
    "find_columns",
    "hue_histogram",
    "in_split_order",
    "listing",
    "load_dataset",
    "load_features",
    "name_forms",
    "on_scale",
    "stored_schema",
    "with_exact_copies_tied",
]
