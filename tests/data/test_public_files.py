"""Real files, against the readings that their authors describe."""

import io
import tarfile

import numpy as np
import pytest
from PIL import Image

from evo.data import hue_histogram, load_dataset


@pytest.mark.parametrize(
    ("name", "target", "shape", "counts"),
    [
        ("arrhythmia.data", -1, (452, 279), [2, 3, 4, 5, 9, 13, 15, 15, 22, 25, 44, 50, 245]),
        ("wisconsin_data.csv", "diagnosis", (569, 30), [212, 357]),
        ("student-por.csv", "G3", (649, 32), []),
        ("Algerian_forest_fires_dataset_UPDATE.csv", "Classes", (244, 13), [106, 138]),
        ("penguins_raw.csv", "Species", (344, 12), [68, 124, 152]),
        ("gasoline.csv", "octane", (60, 401), []),
        ("parkinsons.data", "status", (195, 22), [48, 147]),
    ],
)
def test_tables(name, target, shape, counts, public_data):
    dataset = load_dataset(public_data / "tables" / name, target=target)
    assert dataset.X.shape == shape
    assert sorted((dataset.classes or {}).values()) == counts


def test_hue_histograms_match_the_fruits_360_features(public_data):
    stored = np.load(public_data / "fruits360/features.npz")
    expected = dict(zip(stored["image"][::40], stored["X"][::40], strict=True))
    with tarfile.open(public_data / "fruits360/images.tar.gz") as archive:
        for member in archive:
            if member.name in expected:
                image = Image.open(io.BytesIO(archive.extractfile(member).read()))
                np.testing.assert_array_equal(hue_histogram(image), expected.pop(member.name))
    assert not expected
