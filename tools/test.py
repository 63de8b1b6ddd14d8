"""`python3 tools/test.py [PYTEST OPTIONS]`: set up `.venv` with the locked versions, and test."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

if __name__ == "__main__":
    if not PYTHON.exists():
        venv.create(ROOT / ".venv", with_pip=True)
    install = ["pip", "install", "--quiet", "--constraint", "requirements.lock", "-e", ".[dev]"]
    for command in (install, ["pytest", *sys.argv[1:]]):
        if status := subprocess.call([PYTHON, "-m", *command], cwd=ROOT):
            sys.exit(status)
