"""Map items that last until the test lets them end, so that it can pick its moment to strike.

Each worker writes "busy-PID" when it starts an item. With "idle", the program first finishes a
call, writes "idle", and waits for the file "resume". Items end once the file "go" exists.
With the file "slow-save", unwinding takes a while, and starts by writing "saving".
"""

import json
import os
import sys
import time
from pathlib import Path

from backend import choose

from evo.backends import open_map


def wait_for(path):
    while not path.exists():
        time.sleep(0.02)


def main(n_jobs, folder):
    def square(item):
        (folder / f"busy-{os.getpid()}").touch()
        wait_for(folder / "go")
        time.sleep(0.02)
        return item * item

    try:
        with open_map(n_jobs) as map_:
            if "idle" in sys.argv:
                while len(list(folder.glob("busy-*"))) < map_.workers:
                    list(map_(square, range(8)))
                (folder / "idle").touch()
                wait_for(folder / "resume")
            print(json.dumps(list(map_(square, range(8)))))
    finally:
        if (folder / "slow-save").exists():
            (folder / "saving").touch()
            time.sleep(2)
        (folder / "unwound").touch()


if __name__ == "__main__":
    with choose(sys.argv[1]) as n_jobs:
        main(n_jobs, Path.cwd())
