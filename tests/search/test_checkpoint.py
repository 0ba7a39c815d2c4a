import gzip
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.model_selection import KFold, cross_val_score
from sklearn.naive_bayes import GaussianNB

from evo import Categorical, GeneticSelectorCV, InputError, Real, RunError, classic_toolbox
from evo.engine.racing import FoldResult
from evo.search import checkpoint
from evo.search.entry import Entry
from evo.search.fingerprint import fingerprint
from evo.search.identity import Identity
from evo.space import Candidate

X, y = load_wine(return_X_y=True)
fits = []


class Logged(GaussianNB):
    def fit(self, X, y):
        fits.append(X.shape)
        return super().fit(X, y)


def search(folder, **settings):
    defaults = {"cv": 2, "population_size": 6, "n_generations": 2, "random_state": 0}
    settings = {"estimator": Logged(), "refit": False, **defaults, **settings}
    return GeneticSelectorCV(checkpoint=folder, **settings)


def fit(selector, X=X, y=y, **arguments):
    """Give the results without their times, and the number of fits that they took."""
    fits.clear()
    results = selector.fit(X, y, **arguments).cv_results_
    return repr({key: list(results[key]) for key in results if "time" not in key}), len(fits)


def entries(folder):
    return {path: path.read_bytes() for path in folder.glob("*.gz")}


@pytest.mark.parametrize("toolbox", ["informed", "classic"])
def test_fitting_again_needs_no_fit_and_a_larger_budget_goes_on(tmp_path, toolbox):
    space = {"var_smoothing": Real(1e-9, 1, log=True), "priors": Categorical([None])}
    settings = {"toolbox": toolbox, "param_space": space}
    short, n_short = fit(search(tmp_path, **settings))
    assert fit(search(tmp_path, **settings)) == (short, 0)

    long, n_long = fit(search(None, n_generations=5, **settings))
    heard = []
    longer = search(tmp_path, n_generations=5, callbacks=heard.append, verbose=1, **settings)
    extended, n_extra = fit(longer)
    assert extended == long
    assert n_long - n_short <= n_extra <= n_long - n_short + 2  # the short run's final proposal
    assert [progress.generation for progress in heard] == [3, 4, 5]
    assert fit(search(tmp_path, **settings)) == (short, 0)
    assert len(entries(tmp_path)) == 1


def test_a_search_without_a_seed_resumes(tmp_path):
    first, _ = fit(search(tmp_path, random_state=None))
    assert fit(search(tmp_path, random_state=None)) == (first, 0)


def scaled(factor):
    return lambda model, X, y: factor * model.score(X, y)


def test_other_data_or_settings_get_entries_of_their_own(tmp_path):
    nudged = X.copy()
    nudged[100, 3] += 1e-9
    variants = [
        ({}, {}),
        ({}, {"X": nudged}),
        ({}, {"y": y[::-1]}),
        ({}, {"groups": np.arange(len(y)) % 7}),
        ({"random_state": 1}, {}),
        ({"estimator": Logged(var_smoothing=0.1)}, {}),
        ({"cv": KFold(2, shuffle=True, random_state=0)}, {}),
        ({"max_features": 3}, {}),
        ({"scoring": scaled(1)}, {}),
        ({"scoring": scaled(2)}, {}),
        ({"toolbox": lambda problem: classic_toolbox(problem)}, {}),
    ]
    for count, (settings, data) in enumerate(variants, 1):
        before = entries(tmp_path)
        assert fit(search(tmp_path, **settings), **data) == fit(search(None, **settings), **data)
        assert len(entries(tmp_path)) == count
        assert before.items() <= entries(tmp_path).items()


def test_clones_in_nested_validation_do_not_collide(tmp_path):
    expected = cross_val_score(search(None, refit=True), X, y, cv=3)
    for _ in range(2):
        fits.clear()
        assert list(cross_val_score(search(tmp_path, refit=True), X, y, cv=3)) == list(expected)
    assert (len(entries(tmp_path)), len(fits)) == (3, 3)


def test_a_failed_fit_is_tried_again(tmp_path, monkeypatch):
    def fragile(model, X, y):
        return model.score(X, y) / float(os.environ["DIVISOR"])

    monkeypatch.setenv("DIVISOR", "not a number")
    with pytest.raises(ValueError, match="not a number"):
        fit(search(tmp_path, scoring=fragile))
    monkeypatch.setenv("DIVISOR", "1")
    assert fit(search(tmp_path, scoring=fragile)) == fit(search(None, scoring=fragile))


def with_header(content, **changes):
    header, records = gzip.decompress(content).split(b"\n", 1)
    return gzip.compress(json.dumps(json.loads(header) | changes).encode() + b"\n" + records)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda content: b"", "damaged"),
        (lambda content: b"a,b\n1,2\n", "damaged"),
        (lambda content: content[:-20], "damaged"),
        (lambda content: content[:-40] + bytes([content[-40] ^ 1]) + content[-39:], "damaged"),
        (lambda content: with_header(content, n_records=10**6), "damaged"),
        (lambda content: with_header(content, version=2), "later release"),
        (lambda content: with_header(content, fingerprint="0"), "other data"),
    ],
)
def test_a_bad_checkpoint_is_named_and_left_alone(tmp_path, spoil, cause):
    fit(search(tmp_path))
    ((path, content),) = entries(tmp_path).items()
    path.write_bytes(spoiled := spoil(content))
    with pytest.raises(InputError, match=f"{re.escape(str(path))}.*{cause}"):
        fit(search(tmp_path))
    assert entries(tmp_path) == {path: spoiled}


def test_an_unusable_folder_is_named_before_any_fit(tmp_path):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(InputError, match=re.escape(str(tmp_path / "file"))):
        fit(search(tmp_path / "file"))
    assert (fits, (tmp_path / "file").read_text()) == ([], "mine")


@pytest.fixture
def small_disk(tmp_path):
    """A file system of 64 kB, mounted in another process's namespace."""
    script = 'mount -t tmpfs -o size=64k none "$0" && echo mounted && exec cat'
    if not shutil.which("unshare"):
        pytest.skip("needs unshare")
    command = ["unshare", "--mount", "sh", "-c", script, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("needs the right to mount a file system, as root has")
        yield Path(f"/proc/{holder.pid}/root{tmp_path}")


def test_a_full_disk_leaves_the_last_checkpoint_whole(small_disk):
    first, _ = fit(search(small_disk))
    before = entries(small_disk)
    with pytest.raises(OSError, match="No space"):
        (small_disk / "filler").write_bytes(bytes(100_000))
    with pytest.raises(RunError, match=f"{next(iter(before)).name}: No space"):
        fit(search(small_disk, n_generations=5))
    assert set(small_disk.iterdir()) == {*before, small_disk / "filler"}
    assert entries(small_disk) == before
    assert fit(search(small_disk)) == (first, 0)


def test_saves_are_spaced_out_but_the_last_state_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "SAVE_INTERVAL", 3600)
    seen = []
    fit(search(tmp_path, callbacks=lambda _: seen.append(entries(tmp_path))))
    assert seen[0] and seen == [seen[0]] * 3
    assert entries(tmp_path) != seen[0]


def test_version_1_of_the_format_opens(tmp_path):
    identity = fingerprint("settings")
    text = (
        f'{{"format":"evo-checkpoint","version":1,"fingerprint":"{identity}",'
        '"n_generations":4,"n_records":3}\n'
        '{"columns":[0,7],"alleles":[2,0.5],"folds":{"1":[0.9,0.8,0.25,0.125]}}\n'
        '{"columns":null,"alleles":[1],"folds":{}}\n'
        '{"columns":[0,7],"alleles":[2,0.5],"folds":{"0":[0.1,0.2,1,2]}}\n'
    )
    (tmp_path / f"{identity[:32]}.jsonl.gz").write_bytes(gzip.compress(text.encode()))
    journal = Entry(tmp_path, Identity(identity, "", {}), meaning="").journal
    assert journal.n_generations == 4
    assert journal.results == {
        Candidate.of([0, 7], (2, 0.5)): {
            0: FoldResult(0.1, 0.2, 1, 2),
            1: FoldResult(0.9, 0.8, 0.25, 0.125),
        },
        Candidate.of([], (1,)): {},
    }
