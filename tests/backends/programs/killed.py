"""Kill a search at 20 random moments, resume it each time, and print what came of it.

Each run is a forked process, to save its imports. It saves at every generation, so that kills
land inside saves too.
"""

import json
import multiprocessing
import random
import time
from pathlib import Path

from resumable import run

from evo.search import checkpoint


def start(folder):
    folder.mkdir(exist_ok=True)
    process = multiprocessing.get_context("fork").Process(
        target=lambda: (folder / "result").write_text(json.dumps(run(None, folder)))
    )
    process.start()
    return process


def finish(folder):
    start(folder).join()
    return json.loads((folder / "result").read_text())


checkpoint.Entry.save_if_due = checkpoint.Entry.save
Path("warm-up").mkdir()
run(None, Path("warm-up"))
began = time.monotonic()
whole = finish(Path("whole"))
seconds = time.monotonic() - began

moments, resumed = random.Random(0), []
for attempt in range(200):
    folder = Path(f"killed-{attempt}")
    victim = start(folder)
    victim.join(moments.uniform(0, seconds))
    victim.kill()
    victim.join()
    if victim.exitcode == -9:
        resumed.append(finish(folder))
    if len(resumed) == 20:
        break
print(json.dumps({"whole": whole, "resumed": resumed}))
