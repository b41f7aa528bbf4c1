import os
import subprocess
import sys


def labelgauge(*arguments, cwd=None, env=None):
    """Run the real command in a process of its own."""
    command = [sys.executable, "-m", "labelgauge", *map(str, arguments)]
    env = {**os.environ, "PYTHONIOENCODING": "utf-8", **(env or {})}
    return subprocess.run(
        command, cwd=cwd, env=env, capture_output=True, encoding="utf-8", errors="replace", timeout=300
    )
