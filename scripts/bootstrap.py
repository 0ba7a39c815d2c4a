"""Run a command in the project's own environment, which is made on first use.

python3 scripts/bootstrap.py evo select breast_cancer
python3 scripts/bootstrap.py pytest
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = (ROOT / ".python-version").read_text().strip()  # h5py has no build for a later one


def interpreter() -> str:
    """Find the project's version of Python, whichever one runs this script."""
    if sys.version.startswith(f"{PYTHON}."):
        return sys.executable
    return shutil.which(f"python{PYTHON}") or sys.exit(f"This needs python{PYTHON} on the PATH.")


def install() -> None:
    """Install evo with its tools, unless that was done for these very requirements."""
    pins, stamp = ROOT / "constraints.txt", ENVIRONMENT / "requirements.sha256"
    requirements = (ROOT / "pyproject.toml").read_bytes() + pins.read_bytes() + PYTHON.encode()
    digest = hashlib.sha256(requirements).hexdigest()
    if stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Installing evo into {ENVIRONMENT}. This happens once.", file=sys.stderr)
    subprocess.check_call([interpreter(), "-m", "venv", "--clear", ENVIRONMENT])
    pip = [PROGRAMS / "python", "-m", "pip", "install", "--quiet", "--constraint", pins]
    if subprocess.call([*pip, "--editable", ".[dev]"], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; pip's message is above.")
    stamp.write_text(digest)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    install()
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"
    if os.name == "nt":
        sys.exit(subprocess.call([PROGRAMS / sys.argv[1], *sys.argv[2:]]))
    os.execvp(sys.argv[1], sys.argv[1:])  # so that signals and the exit status pass straight


if __name__ == "__main__":
    main()
