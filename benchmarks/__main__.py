import argparse
import compileall
import os
import platform
import tempfile
from pathlib import Path

import labelgauge
from benchmarks import scaling, targets, watch_latency
from labelgauge.workers import cores

SUITES = {"peers": targets.run, "scaling": scaling.run, "watch": watch_latency.run}

parser = argparse.ArgumentParser(prog="python run.py benchmark", description=__doc__)
parser.add_argument("suite", nargs="?", choices=SUITES, default="peers")
parser.add_argument("-k", default="", metavar="TEXT", help="run only the cases with this in their name")
parser.add_argument("--repeats", type=int, default=3, help="runs of each side, of which the best counts")
parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the inputs here, for the next run")
arguments = parser.parse_args()

compileall.compile_dir(labelgauge.__path__[0], quiet=1)  # as the peers' install did
for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # these would slow the peers' NumPy
    os.environ.pop(name, None)
print(f"labelgauge {labelgauge.__version__}, Python {platform.python_version()}, {cores()} cores\n")
with tempfile.TemporaryDirectory() as scratch:
    SUITES[arguments.suite]((arguments.keep or Path(scratch)).resolve(), arguments.k, arguments.repeats)
