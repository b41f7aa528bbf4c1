"""The benchmarks' inputs. All are simulated, except those made from the public `satellite` study."""

import json
from functools import wraps

import numpy as np

from benchmarks.harness import DATA
from labelgauge.formats.writers import write_labelling
from labelgauge.simulation import Habits, simulate

FULL_HD = (1920, 1080)
USUAL = Habits(jitter=2, missed=0.05, extra=0.03, misnamed=0.1)


def made_once(make):
    """`make(folder, ...)` fills a folder of its own, which is kept and returned."""

    @wraps(make)
    def wrapper(root, *arguments, **options):
        name = "-".join(
            map(str, [make.__name__, *arguments, *(part for item in options.items() for part in item)])
        )
        folder = root / "".join(char for char in name if char.isalnum() or char in "-_")
        if not (folder / ".done").exists():
            folder.mkdir(parents=True, exist_ok=True)
            make(folder, *arguments, **options)
            (folder / ".done").touch()
        return folder

    return wrapper


def team(count):
    return {f"R{n:03}" if count > 26 else chr(ord("A") + n): USUAL for n in range(count)}


def write_study(folder, study, format):
    """A folder for each labelling, named RATER_ROUND."""
    for n, labelling in enumerate(study.labellings):
        for name, content in write_labelling(study, n, format):
            path = folder / f"{labelling.rater}_{labelling.round}" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def sources(folder):
    return [f"{path.name.replace('_', '@')}={path}" for path in sorted(folder.glob("*_*")) if path.is_dir()]


@made_once
def simulated(folder, format, raters=3, **options):
    write_study(folder, simulate(raters=team(raters), seed=7, **options), format)


@made_once
def arrays(folder, images, raters, rounds, framed=False):
    """masks.npy, by image and labelling. `framed` sets the corners, so that the drawn region is the image."""
    study = simulate(
        images=images,
        raters=team(raters),
        rounds=rounds,
        size=FULL_HD,
        classes=["leaf"],
        objects_per_image=8,
        seed=7,
    )
    masks = np.array(
        [
            [drawing.classes[0].to_array(drawing.shape) for drawing in study.drawings(n).values()]
            for n in range(images)
        ]
    )
    masks[..., [0, -1], [0, -1]] |= framed
    np.save(folder / "masks.npy", masks)


@made_once
def satellite(folder, times):
    """The study repeated: a COCO file per rater, and all.json with every rater, as kalos wants it."""
    together = {"images": [], "annotations": []}
    for rater, path in zip("ABC", sorted((DATA / "satellite").glob("*_GT.json")), strict=True):
        own = json.loads(path.read_text())
        step = max(image["id"] for image in own["images"])
        images = [
            {**each, "id": each["id"] + n * step, "file_name": f"{n}_{each['file_name']}"}
            for n in range(times)
            for each in own["images"]
        ]
        boxes = [
            {**each, "image_id": each["image_id"] + n * step}
            for n in range(times)
            for each in own["annotations"]
        ]
        boxes = [{**each, "id": n} for n, each in enumerate(boxes, 1)]
        (folder / f"{rater}.json").write_text(json.dumps({**own, "images": images, "annotations": boxes}))
        first = len(together["annotations"])
        together["annotations"] += [{**each, "id": first + each["id"], "rater_id": rater} for each in boxes]
        together |= {
            "categories": own["categories"],
            "images": [{**each, "rater_list": list("ABC")} for each in images],
        }
    (folder / "all.json").write_text(json.dumps(together))


@made_once
def crowded(folder, boxes):
    """One image, in whole pixels and with ids from 1, as iaa-od needs."""
    study = simulate(
        images=1,
        raters=dict.fromkeys("ABC", Habits(jitter=3, misnamed=0.1)),
        kind="boxes",
        size=(8000, 8000),
        objects_per_image=boxes,
        seed=7,
    )
    for n, rater in enumerate("ABC"):
        shapes = study.shapes[study.shapes.labelling == n]
        corners = shapes.box.astype(int)
        rows = zip(
            np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]]).tolist(),
            shapes.label.tolist(),
            strict=True,
        )
        content = {
            "images": [{"id": 1, "file_name": "crowd.png", "width": 8000, "height": 8000}],
            "categories": [{"id": k, "name": name} for k, name in enumerate(study.classes, 1)],
            "annotations": [
                {"id": k, "image_id": 1, "bbox": box, "category_id": label + 1}
                for k, (box, label) in enumerate(rows, 1)
            ],
        }
        (folder / f"{rater}.json").write_text(json.dumps(content))


@made_once
def volumes(folder, depth):
    import nibabel

    x, y, z = np.ogrid[:512, :512, :depth]
    for n, name in enumerate(("A_1", "A_2", "B_1", "B_2")):
        organ = ((x - 250 - n) / 150) ** 2 + ((y - 260 + n) / (120 + n)) ** 2 + (
            (z - depth / 2) / (0.4 * depth)
        ) ** 2 < 1
        (folder / name).mkdir(exist_ok=True)
        nibabel.save(
            nibabel.Nifti1Image(organ.view(np.uint8), np.diag([0.8, 0.8, 1.5, 1])),
            folder / name / "scan.nii.gz",
        )
