"""Set labelgauge up in .venv, then run something there. It needs nothing but Python.

python run.py demo          any labelgauge command: demo, check ..., --help
python run.py test          the tests; further arguments go to pytest
python run.py lint          ruff, mypy and the import rules
python run.py benchmark     labelgauge beside its peers
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PROGRAMS = HOME / ("Scripts" if os.name == "nt" else "bin")
TASKS = {
    "test": [["python", "-m", "pytest", "-n", "auto"]],
    "lint": [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]],
    "benchmark": [["python", "-m", "benchmarks"]],
}


def call(program: str, *arguments: str, cwd: "Path | None" = ROOT) -> None:
    if status := subprocess.call([str(PROGRAMS / program), *arguments], cwd=cwd):
        sys.exit(status)


def set_up(*, tools: bool) -> None:
    """Install the package, and with `tools` the pinned versions of all that development needs."""
    wanted = hashlib.sha256(
        b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    )
    done = HOME / f"installed-{'tools' if tools else 'package'}-{wanted.hexdigest()[:12]}"
    if done.exists():
        return
    print(f"Setting up {HOME} ...", file=sys.stderr, flush=True)
    if not (HOME / "pyvenv.cfg").exists():
        venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
    call(
        "python",
        "-m",
        "pip",
        "install",
        "--quiet",
        *(["-c", "constraints.txt", "-e", ".[dev]"] if tools else ["-e", "."]),
    )
    call("python", "-m", "compileall", "-q", "src")
    done.touch()


def main(task: str = "--help", *arguments: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("labelgauge needs Python 3.11 or later.")
    set_up(tools=task in TASKS)
    if task not in TASKS:
        call("labelgauge", task, *arguments, cwd=None)
    for command in TASKS.get(task, []):
        call(*command, *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
