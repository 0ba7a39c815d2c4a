"""Read tables, arrays and image folders as data for a search.

`reading` gives a `Table`, and `labels` joins others to it. `load` gives its `columns` their types
and roles in a `Dataset`, with the `structure` of its rows. `new_rows` reads another file alike.
"""

from evo.data.columns.names import find_columns
from evo.data.columns.scales import name_forms, on_scale
from evo.data.dataset import Dataset
from evo.data.load import load_dataset
from evo.data.new_rows.read import NewRows, load_features
from evo.data.new_rows.schema import Schema, stored_schema
from evo.data.new_rows.separate_test import append_test_rows
from evo.data.reading.formats.images import hue_histogram
from evo.data.split_rows import in_split_order, with_exact_copies_tied
from evo.data.structure.copies import keep_copies_together
from evo.data.table import listing

__all__ = [
    "Dataset",
    "NewRows",
    "Schema",
    "append_test_rows",
    "find_columns",
    "hue_histogram",
    "in_split_order",
    "keep_copies_together",
    "listing",
    "load_dataset",
    "load_features",
    "name_forms",
    "on_scale",
    "stored_schema",
    "with_exact_copies_tied",
]
