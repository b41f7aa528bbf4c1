"""Install labelgauge as users do, with no extras, and run it outside the checkout.

try_install.py [--git] [PYTHON]: from a wheel, or from the last commit by its git URL.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--git", action="store_true")
parser.add_argument("python", nargs="?", default=sys.executable)
arguments = parser.parse_args()

with tempfile.TemporaryDirectory() as scratch:
    programs = Path(scratch, "venv", "Scripts" if os.name == "nt" else "bin")

    def run(*command, status=0):
        done = subprocess.run(
            list(map(str, command)), cwd=scratch, capture_output=True, encoding="utf-8", errors="replace"
        )
        if done.returncode != status:
            sys.exit(f"{command} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
        return done

    package = f"git+{ROOT.as_uri()}"
    if not arguments.git:
        run(sys.executable, "-m", "build", "--wheel", "--outdir", scratch, ROOT)
        (package,) = Path(scratch).glob("*.whl")
    run(arguments.python, "-m", "venv", "venv")
    run(programs / "python", "-m", "pip", "install", "--quiet", "--no-compile", package)

    run(programs / "labelgauge", "demo", "-o", "demo")
    assert b"</html>" in Path(scratch, "demo", "report.html").read_bytes()
    satellite = ROOT.parent / "shared" / "data" / "satellite"
    sources = sorted(satellite.glob("*_GT.json")) or ["demo/study.toml"]
    assert json.loads(run(programs / "labelgauge", "check", *sources, "--json").stdout)["summary"]
    refusal = run(
        programs / "labelgauge", "check", *sources, "--scheduler", "tcp://127.0.0.1:9", status=2
    ).stderr
    assert "pip install" in refusal, refusal
    where = run(programs / "python", "-c", "import labelgauge; print(labelgauge.__path__[0])").stdout.strip()
    assert Path(where, "py.typed").exists()
    version = run(programs / "python", "-V").stdout.strip()
    print(f"Installed from {'git' if arguments.git else 'a wheel'}, it runs on {version}.")
