"""The map over joblib's Dask backend, which by itself would send the data with every call."""

import contextlib
from typing import Any, cast

from distributed import WorkerPlugin, get_worker

from evo.backends.joblib_map import JoblibMap
from evo.backends.serial import Function
from evo.backends.shipping import Parcel


class DaskMap(JoblibMap):
    """Ship each function as a plugin: unlike scattered data, it reaches restarted workers."""

    def close(self) -> None:
        for _, receipt in self._shipped.values():
            with contextlib.suppress(OSError):  # a dead worker holds nothing
                self._backend.client.unregister_worker_plugin(receipt.key)
        super().close()

    def _ship(self, parcel: Parcel) -> Any:
        self._backend.client.register_plugin(Holder(parcel), name=parcel.key)
        return Receipt(parcel.key, parcel)


class Holder(WorkerPlugin):
    def __init__(self, parcel: Parcel) -> None:
        self.parcel = parcel


class Receipt:
    """Goes with each batch in place of the parcel."""

    def __init__(self, key: str, parcel: Parcel | None = None) -> None:
        self.key = key
        self._parcel = parcel  # joblib runs items in the caller while Dask has only one worker

    def __reduce__(self) -> tuple[Any, ...]:
        return Receipt, (self.key,)

    def unpack(self) -> Function:
        return (self._parcel or cast(Holder, get_worker().plugins[self.key]).parcel).unpack()
