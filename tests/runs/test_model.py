import json

import pytest
import skops.io
from sklearn.preprocessing import FunctionTransformer

from evo.errors import InputError
from evo.runs.model import load_model


def test_a_model_with_other_code_is_refused(tmp_path):
    skops.io.dump(FunctionTransformer(json.dumps), tmp_path / "model.skops")
    with pytest.raises(InputError, match=r"json\.dumps"):
        load_model(tmp_path / "model.skops")
