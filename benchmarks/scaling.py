"""Every path at a usual size and at ten times that. Ten times the input may cost twelve times the time."""

import base64
import io
import json
import shutil

import numpy as np
from PIL import Image

from benchmarks import inputs
from benchmarks.harness import LABELGAUGE, in_turn, print_header, print_row, spent
from benchmarks.inputs import made_once, simulated, sources

SMALL = (96, 64)
MOST_GROWTH = 12


@made_once
def stacked(folder, boxes, layout):
    """One image whose boxes are all in one column, all near one spot, or all the very same."""
    rng = np.random.default_rng(7)
    for rater in "ABC":
        xywh = np.tile([100.0, 100, 40, 16], (boxes, 1)) + (layout != "same") * rng.normal(0, 2, (boxes, 4))
        xywh[:, 1] += (layout == "column") * 18 * np.arange(boxes)
        content = {
            "images": [{"id": 1, "file_name": "a.png"}],
            "categories": [{"id": n, "name": str(n)} for n in range(3)],
            "annotations": [
                {"image_id": 1, "bbox": box, "category_id": n % 3}
                for n, box in enumerate(xywh.round(2).tolist())
            ],
        }
        (folder / f"{rater}_1").mkdir(exist_ok=True)
        (folder / f"{rater}_1" / "labels.json").write_text(json.dumps(content))


@made_once
def generated_masks(folder, images, size, classes, noise):
    """Tiles of classes, shifted a little for each rater, with a share of all pixels set at random."""
    rng = np.random.default_rng(7)
    for image in range(images):
        tiles = Image.fromarray(rng.integers(0, classes + 1, (16, 32), np.uint8))
        truth = np.asarray(tiles.resize(size, Image.Resampling.NEAREST))
        for n, rater in enumerate("ABC"):
            mask = np.roll(truth, (n, 2 * n), (0, 1))
            speckles = rng.integers(0, mask.size, int(noise * mask.size))
            mask.flat[speckles] = rng.integers(0, classes + 1, len(speckles))
            (folder / f"{rater}_1").mkdir(exist_ok=True)
            Image.fromarray(mask).save(folder / f"{rater}_1" / f"{image}.png", compress_level=1)


@made_once
def embedded_photos(folder, images):
    photo = io.BytesIO()
    Image.effect_noise((640, 480), 60).save(photo, "JPEG", quality=95)
    shutil.copytree(simulated(folder.parent, "labelme", images=images), folder, dirs_exist_ok=True)
    for file in folder.glob("*/*.json"):
        file.write_text(
            json.dumps(
                {**json.loads(file.read_text()), "imageData": base64.b64encode(photo.getvalue()).decode()}
            )
        )


@made_once
def ratings(folder, items):
    rows = np.random.default_rng(7).integers(0, 5, (items, 6)).tolist()
    lines = ["item,A-1,A-2,B-1,B-2,C-1,C-2", *(",".join(map(str, [n, *row])) for n, row in enumerate(rows))]
    (folder / "ratings.csv").write_text("\n".join(lines))


@made_once
def photos(folder, images):
    for n in range(images):
        Image.effect_noise((160, 120), 10 + n % 90).save(folder / f"{n}.jpg")


def check(folder, *options):
    return [LABELGAUGE, "check", *sources(folder), *options]


def boxes(root, format="coco", **options):
    return simulated(root, format, kind="boxes", **options)


def fresh(command, *paths):
    """For a command that never overwrites."""
    return [
        "/bin/sh",
        "-c",
        'n=$1; shift; for i in $(seq $n); do rm -rf "$1"; shift; done; exec "$@"',
        "-",
        len(paths),
        *paths,
        *command,
    ]


# Each case is given the root of the inputs and a factor, 1 or 10.
CASES = {
    "10 → 100 images, polygons": lambda root, k: check(simulated(root, "labelme", images=10 * k)),
    "10,000 → 100,000 images, COCO boxes": lambda root, k: check(boxes(root, images=10_000 * k)),
    "10,000 → 100,000 small images, 2 masks each": lambda root, k: check(
        simulated(root, "masks", raters=2, images=10_000 * k, size=SMALL, classes=1, objects_per_image=2)
    ),
    "1,000 → 10,000 images, YOLO boxes": lambda root, k: check(boxes(root, "yolo", images=1000 * k)),
    "200 → 2,000 images, LabelMe polygons": lambda root, k: check(simulated(root, "labelme", images=200 * k)),
    "200 → 2,000 images, COCO polygons": lambda root, k: check(simulated(root, "coco", images=200 * k)),
    "50 → 500 images, LabelMe with embedded photos": lambda root, k: check(embedded_photos(root, 50 * k)),
    "100 → 1,000 classes, boxes on 5,000 images": lambda root, k: check(
        boxes(root, images=5000, classes=100 * k)
    ),
    "100 → 1,000 classes, polygons on 500 images": lambda root, k: check(
        simulated(root, "coco", images=500, classes=100 * k)
    ),
    "15 → 150 classes in 20 × 3 masks of 2048 × 1024": lambda root, k: check(
        generated_masks(root, 20, (2048, 1024), 15 * k, 0)
    ),
    "5 → 50 raters on each of 200 images, boxes": lambda root, k: check(
        boxes(root, raters=5 * k, images=200)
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
    "5,000 → 50,000 boxes per rater in one column": lambda root, k: check(stacked(root, 5000 * k, "column")),
    "100 → 1,000 boxes per rater near one spot (100 times the pairs)": lambda root, k: check(
        stacked(root, 100 * k, "spot")
    ),
    "100 → 1,000 identical boxes per rater (100 times the pairs)": lambda root, k: check(
        stacked(root, 100 * k, "same")
    ),
    "10 → 100 megapixels, 2 × 3 masks": lambda root, k: check(
        generated_masks(root, 2, (10_000, 1000 * k), 1, 0)
    ),
    "10 → 100 images, noisy 1080p masks": lambda root, k: check(
        generated_masks(root, 10 * k, inputs.FULL_HD, 1, 0.3)
    ),
    "3 → 30 images, noisy masks of 20 classes": lambda root, k: check(
        generated_masks(root, 3 * k, (1024, 512), 20, 0.3)
    ),
    "10,000 → 100,000 items, ratings": lambda root, k: [
        LABELGAUGE,
        "check",
        ratings(root, 10_000 * k) / "ratings.csv",
    ],
    "20 → 200 images, `--distances`": lambda root, k: check(
        simulated(root, "masks", images=20 * k), "--distances"
    ),
    "1,000 → 10,000 images, boxes, with the report": lambda root, k: check(
        boxes(root, images=1000 * k), "-o", root / f"report{k}"
    ),
    "100 → 1,000 images, masks, with the report": lambda root, k: check(
        simulated(root, "masks", images=100 * k), "-o", root / f"masks{k}"
    ),
    "`compare`, those two reports of boxes": lambda root, k: [
        LABELGAUGE,
        "compare",
        root / f"report{k}",
        root / f"report{k}",
    ],
    "`show`, one image of 1,000 → 10,000": lambda root, k: [
        LABELGAUGE,
        "show",
        *sources(boxes(root, images=1000 * k)),
        "--image",
        f"plant_{'1'.zfill(3 + len(str(k)))}",
        "-o",
        root / "shown.png",
    ],
    "`merge`, 10,000 → 100,000 images of boxes": lambda root, k: [
        LABELGAUGE,
        "merge",
        *sources(boxes(root, images=10_000 * k)),
        "-o",
        root / f"merged{k}",
    ],
    "`merge`, 100 → 1,000 images of masks": lambda root, k: [
        LABELGAUGE,
        "merge",
        *sources(simulated(root, "masks", images=100 * k)),
        "-o",
        root / f"voted{k}",
    ],
    "`plan`, 500 → 5,000 photos": lambda root, k: fresh(
        [
            LABELGAUGE,
            "plan",
            photos(root, 500 * k),
            "--raters",
            "A,B",
            "--key",
            root / "key.json",
            "-o",
            root / "batches",
        ],
        root / "key.json",
        root / "batches",
    ),
}


def run(root, wanted, repeats):
    print_header("case", "usual", "ten times that", "growth in time")
    for name, case in CASES.items():
        if wanted in name:
            usual, large = in_turn([case(root, 1), case(root, 10)], repeats)
            growth = large.seconds / usual.seconds
            print_row(
                name, spent(usual), spent(large), f"{growth:.1f}{'' if growth <= MOST_GROWTH else ', OVER'}"
            )
