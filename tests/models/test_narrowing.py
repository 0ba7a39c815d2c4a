import pytest
from sklearn.datasets import load_iris

from evo import Categorical, GeneticSearchCV, InputError, Integer, Real
from evo.models import default_space, make_model
from evo.models.narrowing import narrowed

X, y = load_iris(return_X_y=True)


def narrow(*texts, name="mlp", task="classification"):
    model = make_model(name, task, X, tuned=True)
    return model, narrowed(default_space(model, len(y)), model, texts)


def test_every_candidate_keeps_to_the_narrowed_space():
    texts = "solver=adam", "depth=2", "width = 4:6", "max_iter=5", "scaling=robust", "tol=0.01,0.1"
    search = GeneticSearchCV(*narrow(*texts), cv=2, max_evaluations=20, random_state=0).fit(X, y)
    for params in search.cv_results_["params"]:
        short = {name.rpartition("__")[2]: value for name, value in params.items()}
        assert (short["solver"], short["max_iter"], short["scaling"]) == ("adam", 5, "robust")
        assert short["tol"] in (0.01, 0.1)
        assert [4 <= width <= 6 for width in short["hidden_layer_sizes"]] == [True, True]


@pytest.mark.parametrize(
    ("name", "text", "setting", "expected"),
    [
        ("mlp", "layers=64x32,8", "hidden_layer_sizes", Categorical([(64, 32), (8,)])),
        ("mlp", "early_stopping=True", "early_stopping", Categorical([True])),
        ("mlp", "batch_size=auto,16", "batch_size", Categorical(["auto", 16])),
        ("mlp", "alpha=0:1", "alpha", Real(0, 1)),
        ("mlp", "max_iter=50:500", "max_iter", Integer(50, 500, log=True)),
        ("svc", "C=1:100", "C", Real(1, 100, log=True)),
        ("forest", "max_depth=none,3", "max_depth", Categorical([None, 3])),
    ],
)
def test_values_get_their_types(name, text, setting, expected):
    model, space = narrow(text, name=name)
    assert space[f"{model.steps[-1][0]}__{setting}"] == expected


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["solver"], "NAME=VALUE"),
        (["solvr=adam"], "settings are .*solver"),
        (["solver=adam,adma"], "'solver' parameter"),
        (["scaling=log"], "'scaling' parameter"),
        (["alpha=-1:1"], "'alpha' parameter"),
        (["alpha=2:1"], "low must not be above high"),
        (["alpha=a:b"], "two numbers"),
        (["depth=0"], "above 0"),
        (["layers=8x"], "above 0"),
        (["layers=8x8", "depth=3"], "already"),
        (["solver=adam", "solver=sgd"], "already"),
    ],
)
def test_a_faulty_text_is_named_with_its_cause(texts, cause, task):
    with pytest.raises(InputError, match=f"'{texts[-1]}'.*{cause}"):
        narrow(*texts, task=task)
