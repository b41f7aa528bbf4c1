import subprocess
import sys

import pytest

from tests.formats.builders import coco, labelme, save

ZIGZAG = [[(-1) ** n * 900_000, n] for n in range(2000)]
SQUARE = [[0, 0], [99_999, 0], [99_999, 99_999], [0, 99_999]]
SLIDE = 100_000, 100_000
CASES = [
    (coco({"segmentation": ZIGZAG}), "pixels in length"),
    (labelme({"shape_type": "circle", "points": [[5, 5], [900_000, 5]]}), "pixels in length"),
    (coco({"segmentation": SQUARE}, size=SLIDE), "100000 × 100000"),
    (labelme({"points": SQUARE}, imageWidth=None), "99999 × 99999"),
    (coco({"bbox": [0, 0, 99_999, 99_999]}, size=SLIDE), "measured"),
    (coco({"segmentation": SQUARE}), "measured"),
    (labelme({"shape_type": "circle", "points": [[5, 5], [150_000, 5]]}), "measured"),
]
CODE = """
import resource, sys
import labelgauge as lg
from labelgauge.errors import InputError

resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
sys.addaudithook(lambda event, _: event.startswith("socket.") and print("network", event))
for path in sys.argv[1:]:
    try:
        lg.check({"A": path, "B": path}, jobs=1)
        print("measured")
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_vast_shapes_are_measured_or_refused_under_a_cap_and_without_a_network(tmp_path):
    paths = [save(tmp_path / f"{n}.json", content) for n, (content, _) in enumerate(CASES)]
    output = subprocess.check_output(
        [sys.executable, "-X", "utf8", "-c", CODE, *paths], encoding="utf-8", timeout=120
    )
    for line, (_, expected) in zip(output.splitlines(), CASES, strict=True):
        assert expected in line
