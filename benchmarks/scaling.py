"""Every path at a usual size and at ten times that. Ten times the input may cost twelve times the time."""

import json
import sys
from typing import NamedTuple

from benchmarks import inputs
from benchmarks import wide_inputs as wide
from benchmarks.harness import HERE, LABELGAUGE, in_turn, print_header, print_row, spent
from benchmarks.inputs import FULL_HD, simulated, sources

MOST_GROWTH = 12


class Job(NamedTuple):
    command: str
    arguments: list
    options: dict

    def on_command_line(self):
        flags = [
            f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
            for name, value in self.options.items()
        ]
        return [LABELGAUGE, self.command, *self.arguments, *flags]

    def in_python(self):
        return [sys.executable, HERE / "contenders" / "with_python_api.py", json.dumps(self, default=str)]


def check(folder, **options):
    return Job("check", sources(folder), options)


def merge(folder, **options):
    return Job("merge", sources(folder), {"output": "merged", **options})


def boxes(root, format="coco", **options):
    return simulated(root, format, kind="boxes", **options)


def reader(tool, kind, images):
    return lambda root, k: check(wide.exported(root, tool, kind, images * k))


def collect(folder):
    returned = [f"{rater}={folder / rater}" for rater in "AB"]
    return Job("collect", [folder / "key.json", *returned], {"restore": "restored"})


# Each case is given the root of the inputs and a factor, 1 or 10.
SIZES = {
    "10 → 100 images, polygons": lambda root, k: check(simulated(root, "labelme", images=10 * k)),
    "10,000 → 100,000 images, COCO boxes": lambda root, k: check(boxes(root, images=10_000 * k)),
    "10,000 → 100,000 small images, 2 masks each": lambda root, k: check(
        simulated(root, "masks", raters=2, images=10_000 * k, size=(96, 64), classes=1, objects_per_image=2)
    ),
    "100 → 1,000 classes, boxes on 5,000 images": lambda root, k: check(
        boxes(root, images=5000, classes=100 * k)
    ),
    "100 → 1,000 classes, polygons on 500 images": lambda root, k: check(
        simulated(root, "coco", images=500, classes=100 * k)
    ),
    "15 → 150 classes in 20 × 3 masks of 2048 × 1024": lambda root, k: check(
        wide.generated_masks(root, 20, (2048, 1024), 15 * k, 0)
    ),
    "200 → 2,000 images, 50 raters on each, boxes": lambda root, k: check(
        boxes(root, raters=50, images=200 * k)
    ),
    "5 → 50 raters on each of 20 images, masks": lambda root, k: check(
        simulated(root, "masks", raters=5 * k, images=20, classes=1)
    ),
    "50 → 500 raters, 3 on each of 2,000 → 20,000 images": lambda root, k: check(
        boxes(root, raters=50 * k, raters_per_image=3, images=2000 * k)
    ),
    "500 → 5,000 boxes per rater in one image": lambda root, k: check(
        boxes(root, images=1, objects_per_image=500 * k, size=(8000, 8000))
    ),
    "5,000 → 50,000 boxes per rater in one column": lambda root, k: check(
        wide.stacked(root, 5000 * k, "column")
    ),
    "10 → 100 megapixels, 2 × 3 masks": lambda root, k: check(
        wide.generated_masks(root, 2, (10_000, 1000 * k), 1, 0)
    ),
    "25 → 250 images, 4 masks of 1080p each": lambda root, k: check(
        simulated(root, "masks", raters=2, rounds=2, images=25 * k, size=FULL_HD, classes=("leaf",))
    ),
    "10 → 100 images, noisy 1080p masks": lambda root, k: check(
        wide.generated_masks(root, 10 * k, FULL_HD, 1, 0.3)
    ),
    "3 → 30 images, noisy masks of 20 classes": lambda root, k: check(
        wide.generated_masks(root, 3 * k, (1024, 512), 20, 0.3)
    ),
}
READERS = {
    "COCO, 200 → 2,000 images of polygons": lambda root, k: check(simulated(root, "coco", images=200 * k)),
    "LabelMe, 200 → 2,000 images of polygons": lambda root, k: check(
        simulated(root, "labelme", images=200 * k)
    ),
    "LabelMe, 50 → 500 images with embedded photos": lambda root, k: check(
        wide.embedded_photos(root, 50 * k)
    ),
    "LabelMe XML, 100 → 1,000 images of polygons": reader("labelme_xml", "polygons", 100),
    "YOLO, 1,000 → 10,000 images of boxes": lambda root, k: check(boxes(root, "yolo", images=1000 * k)),
    "Pascal VOC, 1,000 → 10,000 images": reader("pascal", "boxes", 1000),
    "CVAT, 1,000 → 10,000 images of boxes": reader("cvat", "boxes", 1000),
    "CVAT, 50 → 500 images of masks": reader("cvat", "masks", 50),
    "Label Studio, 1,000 → 10,000 images of boxes": reader("labelstudio", "boxes", 1000),
    "Label Studio CSV, 1,000 → 10,000 images of boxes": reader("labelstudio_csv", "boxes", 1000),
    "Label Studio, 10 → 100 images of brush strokes": reader("labelstudio", "masks", 10),
    "CSV, 3,000 → 30,000 images of boxes": reader("table", "boxes", 3000),
    "CSV, 10,000 → 100,000 items with ratings": lambda root, k: Job(
        "check", [wide.ratings(root, 10_000 * k) / "ratings.csv"], {}
    ),
    "PNG, 100 → 1,000 images of 4 classes": lambda root, k: check(simulated(root, "masks", images=100 * k)),
    "PNG, 30 → 300 images of numbered objects": lambda root, k: check(wide.numbered_objects(root, 30 * k)),
    "NIfTI, 4 volumes of 30 → 300 slices": lambda root, k: check(inputs.volumes(root, 30 * k)),
}
COMMANDS = {
    "`--distances`, 20 → 200 images": lambda root, k: check(
        simulated(root, "masks", images=20 * k), distances=True
    ),
    "the report, 1,000 → 10,000 images of boxes": lambda root, k: check(
        boxes(root, images=1000 * k), output="out"
    ),
    "the report, 100 → 1,000 images of masks": lambda root, k: check(
        simulated(root, "masks", images=100 * k), output="out"
    ),
    "`compare`, 1,000 → 10,000 images of boxes": lambda root, k: Job(
        "compare", [wide.report(root, 1000 * k) / "report"] * 2, {}
    ),
    "`show`, one image of 1,000 → 10,000": lambda root, k: Job(
        "show",
        sources(boxes(root, images=1000 * k)),
        {"image": f"plant_{'1'.zfill(3 + len(str(k)))}", "output": "shown.png"},
    ),
    "`merge`, 10,000 → 100,000 images of boxes": lambda root, k: merge(boxes(root, images=10_000 * k)),
    "`merge`, 50 → 500 images of polygons": lambda root, k: merge(simulated(root, "labelme", images=50 * k)),
    "`merge`, 100 → 1,000 images of masks": lambda root, k: merge(simulated(root, "masks", images=100 * k)),
    "`plan`, 500 → 5,000 photos": lambda root, k: Job(
        "plan", [wide.photos(root, 500 * k)], {"raters": "A,B", "key": "key.json", "output": "batches"}
    ),
    "`collect`, 500 → 5,000 photos": lambda root, k: collect(wide.blind_study(root, 500 * k)),
}
PAIRS = {
    "5 → 50 raters on each of 200 images, boxes": lambda root, k: check(
        boxes(root, raters=5 * k, images=200)
    ),
    "500 → 5,000 boxes per rater near one spot": lambda root, k: check(wide.stacked(root, 500 * k, "spot")),
    "100 → 1,000 identical boxes per rater": lambda root, k: check(wide.stacked(root, 100 * k, "same")),
}
"""Here ten times the input has a hundred times the overlapping pairs, and time may follow those."""


def run(root, wanted, repeats):
    for title, cases in {
        "size": SIZES,
        "reader": READERS,
        "command": COMMANDS,
        "100 times the pairs": PAIRS,
    }.items():
        if not (chosen := {name: case for name, case in cases.items() if wanted in f"{title}: {name}"}):
            continue
        print_header(title, "usual", "ten times that", "growth", "in Python", "growth")
        limit = MOST_GROWTH * (10 if cases is PAIRS else 1)
        for name, case in chosen.items():
            jobs = case(root, 1), case(root, 10)
            commands = [*(job.on_command_line() for job in jobs), *(job.in_python() for job in jobs)]
            usual, large, *in_python = in_turn(commands, repeats)
            times = " → ".join(f"{each.seconds:.2g}" for each in in_python) + " s"
            print_row(
                name,
                spent(usual),
                spent(large),
                growth(usual, large, limit),
                times,
                growth(*in_python, limit),
            )
        print()


def growth(usual, large, limit):
    ratio = large.seconds / usual.seconds
    return f"{ratio:.1f}{'' if ratio <= limit else ', OVER'}"
