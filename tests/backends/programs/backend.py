"""Turns a backend's name into ``n_jobs`` and the joblib settings to go with it."""

from contextlib import contextmanager

import joblib


@contextmanager
def choose(name):
    if name == "dask":
        from distributed import Client, LocalCluster

        settings = {"host": "127.0.0.1", "dashboard_address": None}
        with (
            LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster,
            Client(cluster),
            joblib.parallel_config(backend="dask"),
        ):
            yield None
    else:
        yield None if name in ("launch", "stock") else int(name)
