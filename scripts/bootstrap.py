"""Run a command in the project's own environment, which is made on first use.

python3 scripts/bootstrap.py evo select breast_cancer
python3 scripts/bootstrap.py pytest
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")


def install() -> None:
    """Install evo with its tools, unless that was done for these very requirements."""
    pins, stamp = ROOT / "constraints.txt", ENVIRONMENT / "requirements.sha256"
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + pins.read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Installing evo into {ENVIRONMENT}. This happens once.", file=sys.stderr)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [PROGRAMS / "python", "-m", "pip", "install", "--quiet", "--constraint", pins]
    if subprocess.call([*pip, "--editable", ".[dev]"], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; pip's message is above.")
    stamp.write_text(digest)


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("evo needs Python 3.11 or later.")
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    install()
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"
    if os.name == "nt":
        sys.exit(subprocess.call([PROGRAMS / sys.argv[1], *sys.argv[2:]]))
    os.execvp(sys.argv[1], sys.argv[1:])  # so that signals and the exit status pass straight


if __name__ == "__main__":
    main()
