import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file and return its path."""

    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def clean():
    """A small table with fractions, thousands, negative numbers, text, gaps and a target."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "größe": rng.normal(5, 1, 30).round(2),
            "mass": rng.normal(4000, 500, 30).round(1),
            "site": rng.choice(["north", "south, upper", "east"], 30).astype(object),
            "delta": rng.normal(0, 3, 30).round(3),
            "kind": np.repeat(["élevé", "bas", "not sure"], 10).astype(object),
        }
    )
    frame.loc[4, "delta"] = frame.loc[7, "site"] = np.nan
    return frame


@pytest.fixture
def assert_reads_as():
    def check(dataset, frame, names=True):
        expected = frame.iloc[:, :-1]
        if not names:
            expected = expected.set_axis(dataset.X.columns, axis=1)
        pd.testing.assert_frame_equal(
            dataset.X, expected, check_dtype=False, check_column_type=False
        )
        assert {str(dtype) for dtype in dataset.X.dtypes} <= {"float64", "object"}
        assert dataset.y.tolist() == frame.iloc[:, -1].tolist()

    return check
