"""One labelling of a study as each tool would export it, written without the product's help."""

import csv
import io
import json

import numpy as np

from labelgauge.geometry.parts import Polygon
from tests.readers.builders import annotation, mask_of, packed, rectangle, region, task, voc


def _images(study, labelling):
    """Each image's name, size and objects: a label, a box, and None, points or a mask."""
    shapes = study.shapes
    for image in study.coverage.image[study.coverage.labelling == labelling].tolist():
        rows, objects = shapes.rows_of(image), []
        for n in (rows.start + np.flatnonzero(shapes.labelling[rows] == labelling)).tolist():
            outline = shapes.outline[n]
            body = outline and (outline[0].points if isinstance(outline[0], Polygon) else mask_of(study, n))
            objects.append((study.classes[shapes.label[n]], shapes.box[n].tolist(), body))
        yield study.images[image], study.sizes[image].tolist(), objects


def _value(label, box, body, size):
    if body is None:
        left, top, right, bottom = (100 * np.array(box) / (size * 2)).tolist()
        return rectangle(left, top, right - left, bottom - top, label, rotation=0)
    if body.dtype == bool:
        return {"format": "rle", "rle": packed(body.repeat(4) * 255), "brushlabels": [label]}
    return {"points": (100 * body / size).tolist(), "polygonlabels": [label]}


def labelstudio(study, labelling):
    tasks = [
        task(
            annotation(1, *(region(_value(*each, size), size) for each in objects)),
            image=f"/data/upload/1/{n:08x}-{name}.jpg",
        )
        for n, (name, size, objects) in enumerate(_images(study, labelling))
    ]
    return {"export.json": json.dumps(tasks)}


def _rows(study, labelling):
    for n, (name, size, objects) in enumerate(_images(study, labelling)):
        sized = {"original_width": size[0], "original_height": size[1]}
        regions = [_value(*each, size) | sized for each in objects]
        yield {
            "image": f"{name}.jpg",
            "id": n,
            "tool": regions,
            "annotator": 1,
            "annotation_id": n,
            "lead_time": 2,
        }


def labelstudio_min(study, labelling):
    return {"export.json": json.dumps(list(_rows(study, labelling)))}


def labelstudio_csv(study, labelling):
    rows = [row | {"tool": json.dumps(row["tool"]) if row["tool"] else ""} for row in _rows(study, labelling)]
    return {"export.csv": _table(sorted(rows[0]), ([row[key] for key in sorted(row)] for row in rows))}


def _table(headers, rows):
    text = io.StringIO()
    csv.writer(text).writerows([headers, *rows])
    return text.getvalue()


def _element(label, box, body):
    if body is None:
        return '<box label="{}" xtl="{}" ytl="{}" xbr="{}" ybr="{}" z_order="0"/>'.format(label, *box)
    if body.dtype != bool:
        return f'<polygon label="{label}" points="{";".join(f"{x},{y}" for x, y in body.tolist())}"/>'
    left, top, right, bottom = map(int, box)
    runs = np.diff(
        np.flatnonzero(np.diff(body[top:bottom, left:right].ravel(), prepend=False)), prepend=0
    ).tolist()
    runs.append((right - left) * (bottom - top) - sum(runs))
    place = f'left="{left}" top="{top}" width="{right - left}" height="{bottom - top}"'
    return f'<mask label="{label}" rle="{str(runs)[1:-1]}" {place}/>'


def cvat(study, labelling):
    images = (
        f'<image id="{n}" name="{name}.jpg" width="{size[0]}" height="{size[1]}">'
        f"{''.join(_element(*each) for each in objects)}</image>"
        for n, (name, size, objects) in enumerate(_images(study, labelling))
    )
    return {"annotations.xml": f"<annotations>{''.join(images)}</annotations>"}


def pascal(study, labelling):
    return {
        f"{name}.xml": voc(
            *((label, *box) for label, box, _ in objects),
            extra="<size><width>{}</width><height>{}</height></size>".format(*size),
        )
        for name, size, objects in _images(study, labelling)
    }


def labelme_xml(study, labelling):
    files = {}
    for name, (width, height), objects in _images(study, labelling):
        text = f"<imagesize><nrows>{height}</nrows><ncols>{width}</ncols></imagesize>"
        for label, (left, top, right, bottom), body in objects:
            points = (
                [(left, top), (right, top), (right, bottom), (left, bottom)]
                if body is None
                else body.tolist()
            )
            polygon = "".join(f"<pt><x>{x}</x><y>{y}</y></pt>" for x, y in points)
            kind = "<type>bounding_box</type>" * (body is None)
            text += f"<object><name>{label}</name>{kind}<polygon>{polygon}</polygon></object>"
        files[f"{name}.xml"] = f"<annotation>{text}</annotation>"
    return files


def yolo(study, labelling):
    names = np.roll(study.classes, labelling).tolist()  # each rater has their own order
    files = {"classes.txt": "\n".join(names)}
    for name, size, objects in _images(study, labelling):
        files[f"{name}.txt"] = ""
        for label, (left, top, right, bottom), body in objects:
            values = (
                [[(left + right) / 2, (top + bottom) / 2], [right - left, bottom - top]]
                if body is None
                else body
            )
            files[f"{name}.txt"] += (
                " ".join(map(str, [names.index(label), *(np.array(values) / size).ravel().tolist()])) + "\n"
            )
    return files


def table(study, labelling):
    rows = [
        [f"{name}.jpg", *size, label, *box]
        for name, size, objects in _images(study, labelling)
        for label, box, _ in objects or [("", [""] * 4, None)]
    ]
    return {
        "boxes.csv": _table(["filename", "width", "height", "class", "xmin", "ymin", "xmax", "ymax"], rows)
    }


MASKS = [labelstudio, labelstudio_min, labelstudio_csv, cvat]
POLYGONS = [*MASKS, labelme_xml, yolo]
BOXES = [*POLYGONS, pascal, table]
