import os
import subprocess
import sys

import pytest


def labelgauge(*arguments, cwd=None, env=None):
    """Run the real command in a process of its own."""
    command = [sys.executable, "-m", "labelgauge", *map(str, arguments)]
    env = {**os.environ, "PYTHONIOENCODING": "utf-8", **(env or {})}
    return subprocess.run(
        command, cwd=cwd, env=env, capture_output=True, encoding="utf-8", errors="replace", timeout=300
    )


def boxes(images):
    """A labelling from {image: [(x, y, w, h, class)]}."""
    from labelgauge import Boxes

    return {image: Boxes([box[:4] for box in own], [box[4] for box in own]) for image, own in images.items()}


def write_study(folder, study, format):
    """Write a folder for each labelling, and give the sources that name them from within `folder`."""
    from labelgauge.formats.writers import write_labelling

    sources = []
    for n, labelling in enumerate(study.labellings):
        own = f"{labelling.rater}_{labelling.round}"
        for name, content in write_labelling(study, n, format):
            (folder / own / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / own / name).write_bytes(content)
        sources += (
            ["--standard", own] if labelling.is_standard else [f"{labelling.rater}@{labelling.round}={own}"]
        )
    return sources


def assert_same_tables(found, expected):
    """Equal, but for the last bits of sums that were added in another order."""
    assert set(found) == set(expected)
    for name, table in expected.items():
        columns = found[name].to_lists()
        for column, values in table.to_lists().items():
            is_float = table[column].dtype.kind == "f"
            assert columns[column] == (pytest.approx(values, abs=1e-9) if is_float else values), (
                name,
                column,
            )


def stored(result):
    """The bytes of results.json, without the conclusions."""
    from labelgauge.result.store import json_pieces

    return b"".join(json_pieces(result, {}))
