"""labelgauge beside its peers. `check` always means every default figure, with intervals."""

import json
import subprocess
import sys
from typing import NamedTuple

from benchmarks import inputs
from benchmarks.harness import (
    DATA,
    HERE,
    LABELGAUGE,
    in_turn,
    ours,
    peer,
    peers_python,
    print_header,
    print_row,
    spent,
)


class Race(NamedTuple):
    against: str
    product: list
    other: list
    target: float
    """How many times as fast labelgauge is to be."""
    tolerance: float = 1e-9


def check(*arguments):
    return [LABELGAUGE, "check", *arguments]


def coco_files(folder):
    return [folder / f"{rater}.json" for rater in "ABC"]


def kalos(file, task):
    """Its full run: vitality, class difficulty and the pairs of raters, but no sweep and no plots."""
    options = {
        "annotation_file": file,
        "task": task,
        "method": "greedy",
        "threshold_func": f"{task}_iou_similarity",
        "cost_func": "negative_score",
        "similarity_threshold": 0.5,
        **dict.fromkeys(("calculate_vitality", "calculate_difficulty", "collaboration_clusters"), "true"),
    }
    return [
        peers_python().with_name("kalos"),
        "execute",
        *(f"--cfg.{name}={value}" for name, value in options.items()),
    ]


def satellite(_):
    files, groups = sorted((DATA / "satellite").glob("*_GT.json")), DATA / "satellite" / "groups.json"
    yield Race(
        "iaa-od, the same measures",
        check(*files, "--groups", groups),
        peer("with_iaa_od", "all", groups, *files),
        10,
    )


def satellite_repeated(root):
    folder = inputs.satellite(root, 50)
    yield Race(
        "iaa-od, alpha alone",
        check(*coco_files(folder)),
        peer("with_iaa_od", "alpha", "-", *coco_files(folder)),
        50,
    )
    yield Race("kalos", check(folder / "all.json"), kalos(folder / "all.json", "bbox"), 25)


def million_boxes(root):
    for name, files in (
        ("satellite × 260", coco_files(inputs.satellite(root, 260))),
        (
            "simulated",
            sorted(
                inputs.simulated(
                    root, "coco", kind="boxes", images=34_000, objects_per_image=10, classes=20
                ).glob("*/*.json")
            ),
        ),
    ):
        yield Race(f"`json.load` ({name})", check(*files), peer("only_reading", "json", *files), 1 / 1.5)


def crowded_image(root):
    files = coco_files(inputs.crowded(root, 1000))
    yield Race(
        "iaa-od, alpha alone", ours("boxes", *files), peer("with_iaa_od", "alpha-timed", "-", *files), 100
    )


def masks_in_memory(root):
    masks = inputs.arrays(root, 50, 2, 2) / "masks.npy"
    yield Race("OpenCV + scikit-learn", ours("masks", masks), peer("with_opencv", "sklearn", masks), 100)
    yield Race("OpenCV + `count_nonzero`", ours("masks", masks), peer("with_opencv", "count", masks), 2)
    tuned = peer("with_opencv", "count", masks, "--keep-memory")
    yield Race("the same, with its allocator tuned", ours("masks", masks), tuned, 2)


def mask_files(root):
    folder = inputs.simulated(
        root, "masks", raters=2, rounds=2, images=250, size=inputs.FULL_HD, classes=("leaf",)
    )
    yield Race(
        "decoding with Pillow",
        check(*inputs.sources(folder)),
        peer("only_reading", "png", *folder.glob("*_*")),
        1 / 0.75,
    )


def staple(root):
    masks = inputs.arrays(root, 1, 5, 1, framed=True) / "masks.npy"
    yield Race("SimpleITK", ours("staple", masks), peer("with_simpleitk", masks), 10, tolerance=1e-3)


def lvis(_):
    (file,) = (DATA / "lvis").glob("*.json")
    yield Race("kalos (ours: objects only)", check(file, "--only", "objects"), kalos(file, "segm"), 10)
    yield Race("kalos (ours: objects and pixels)", check(file), kalos(file, "segm"), 10)


def volumes(root):
    folder = inputs.volumes(root, 300)
    loading = [sys.executable, HERE / "contenders" / "only_reading.py", "nifti", *folder.glob("*_*")]
    yield Race("loading with nibabel", check(*inputs.sources(folder)), loading, 1 / 2)


def start_up(root):
    numpy = [sys.executable, "-c", "import numpy"]
    yield Race("`import numpy` (`--help`)", [LABELGAUGE, "--help"], numpy, 1 / 3)
    for format, kind in (("coco", "boxes"), ("masks", "polygons")):
        folder = inputs.simulated(
            root, format, kind=kind, images=10, size=(128, 96), classes=("leaf",) if format == "masks" else 3
        )
        yield Race(
            f"`import numpy` (`check`, 10 images, {format})", check(*inputs.sources(folder)), numpy, 1 / 4
        )


CASES = {
    "`check` on satellite": satellite,
    "`check` on satellite × 50 (192,000 boxes)": satellite_repeated,
    "`check` on 1,000,000 boxes": million_boxes,
    "`lg.check` on one image, 3 × 1,000 boxes": crowded_image,
    "`lg.check` on 50 × 4 masks, 1080p": masks_in_memory,
    "`check` on 1,000 PNG masks, 1080p": mask_files,
    "STAPLE on five 1080p masks": staple,
    "`check` on lvis (polygons)": lvis,
    "`check` on four 512 × 512 × 300 volumes": volumes,
    "start-up": start_up,
}


def require_same_answer(race, own, other):
    """A race between two different answers would mean nothing."""
    answer = own.answer
    if other.answer and not answer:
        printed = subprocess.run([*map(str, race.product), "--json"], capture_output=True, check=True).stdout
        answer = {
            row["metric"]: row["value"]
            for row in json.loads(printed)["summary"]
            if not row["raters"] and not row["class"]
        }
    for name, value in other.answer.items():
        if abs(answer[name] - value) > race.tolerance:
            raise SystemExit(f"{name} is {answer[name]} here, but {value} with {race.against}")


def run(root, wanted, repeats):
    print_header("work", "against", "labelgauge", "the other", "times as fast", "target", "same answer")
    for work, races in CASES.items():
        for race in races(root) if wanted in work else ():
            own, other = in_turn(
                [race.product, race.other],
                repeats,
                first_outcomes=lambda *both, race=race: require_same_answer(race, *both),
            )
            speed = other.seconds / own.seconds
            target = f"{race.target:.3g}, {'met' if speed >= race.target else 'MISSED'}"
            print_row(
                work,
                race.against,
                spent(own),
                spent(other),
                f"{speed:.3g}",
                target,
                ", ".join(other.answer) or "none in common",
            )
