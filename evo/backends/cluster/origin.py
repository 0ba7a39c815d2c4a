"""The launcher's origin process, in which the user's script or command runs."""

import json
import os
import pkgutil
import runpy
import shutil
import signal
import sys
from functools import partial
from pathlib import Path
from typing import Any

from evo.backends.cluster import patches
from evo.backends.cluster.orders import Route
from evo.backends.signals import exit_with_parent


def main(job: dict[str, Any]) -> None:
    exit_with_parent(job["launcher"])
    patches.connect_privately(Route(*job["route"]), "origin", job["size"], is_origin=True)
    sys.argv = job["argv"]
    if job["entry"]:
        program = pkgutil.resolve_name(job["entry"])
    else:
        sys.path.insert(0, str(Path(sys.argv[0]).resolve().parent))
        program = partial(runpy.run_path, sys.argv[0], run_name="__main__")
    try:
        patches.run_as_origin(program)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    finally:
        if os.getppid() != job["launcher"]:  # it was killed outright, and left its sockets
            shutil.rmtree(job["folder"], ignore_errors=True)


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
