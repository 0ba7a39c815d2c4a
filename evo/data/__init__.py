"""Read tables, arrays and image folders as data for a search."""

from evo.data.dataset import Dataset
from evo.data.images import hue_histogram
from evo.data.load import load_dataset, load_features

__all__ = ["Dataset", "hue_histogram", "load_dataset", "load_features"]
