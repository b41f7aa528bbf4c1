"""How long after one label file is saved `labelgauge watch` shows it on the screen."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from labelgauge.formats.writers import write_labelling
from labelgauge.simulation import Habits, simulate

CHANGES = 9


def measure(folder: Path, images: int = 5000) -> float:
    """The median seconds, for simulated boxes in a LabelMe file per rater and image, with the report on."""
    study = simulate(images=images, raters={"A": Habits(), "B": Habits(missed=0.1)}, kind="boxes")
    for labelling, rater in enumerate(study.raters):
        (folder / rater).mkdir(parents=True, exist_ok=True)
        for name, data in write_labelling(study, labelling, "labelme"):
            (folder / rater / name).write_bytes(data)
    command = [sys.executable, "-m", "labelgauge", "watch", "A", "B", "-o", "report"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as watcher:
        try:
            _wait_for_screen(watcher)
            files = sorted((folder / "A").iterdir())
            return statistics.median(
                _change(files[n * images // CHANGES], n, watcher) for n in range(CHANGES)
            )
        finally:
            watcher.terminate()
            watcher.communicate()


def _change(file: Path, nth: int, watcher: "subprocess.Popen[bytes]") -> float:
    time.sleep(0.5 + 0.037 * nth)  # so that changes fall on every phase of the polling
    labels = json.loads(file.read_bytes())
    labels["shapes"].pop()
    started = time.perf_counter()
    file.write_text(json.dumps(labels), "utf-8")
    _wait_for_screen(watcher, b"Counted 1 image.")
    return time.perf_counter() - started


def _wait_for_screen(watcher: "subprocess.Popen[bytes]", words: bytes = b"Counted") -> None:
    if not any(words in line for line in watcher.stdout or ()):
        raise RuntimeError("labelgauge watch ended early")


def run(_root: Path, _wanted: str, _repeats: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        print(f"With 5,000 images, a change shows after {measure(Path(folder)):.2f} s (median of {CHANGES}).")
