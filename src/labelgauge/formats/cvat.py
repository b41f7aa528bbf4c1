"""CVAT's XML, for images or for video, of a job, a task or a project."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from labelgauge.errors import InputError
from labelgauge.formats.contract import Labels, Page
from labelgauge.formats.cvat_shapes import Drawn, read_shapes
from labelgauge.formats.drawn import NO_CHOICE, choice, number, side
from labelgauge.formats.files import Content, split_suffix
from labelgauge.options.reading import ReadOptions

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


def recognises(content: Content) -> bool:
    return content.start == "<" and content.xml.tag == "annotations"


def read(content: Content, options: ReadOptions) -> Labels:
    root, labels = content.xml, Labels()
    if root.tag != "annotations":
        raise InputError(f"its root is <{root.tag}>, and that of a CVAT file is <annotations>")
    rater = (root.findtext("meta/job/assignee/username") or "").strip() or None
    tracked = _tracked(root, labels)
    for page, drawn in (
        _images(root, tracked) if root.find("image") is not None else _frames(root, tracked, labels)
    ):
        page.rater, page.maybe_unseen = rater, True
        page.shapes = read_shapes(drawn, page, labels)
        if any(owner.get("source") == "auto" for _, owner in drawn):
            labels.warn(
                "Images have shapes that a model drew, which flatters agreement if raters share it",
                page.image,
            )
        labels.pages.append(page)
    if any(page.tags for page in labels.pages) or any(
        each.text == "tag" for each in root.iterfind("meta//label/type")
    ):
        for page in labels.pages:  # where tags are in use, giving none is an answer too
            if not page.tags and (page.shapes or options.no_shapes != "unlabelled"):
                page.tags = {"": NO_CHOICE}
    if content.text.count("<attribute name") > sum(len(tag) for tag in root.iter("tag")):
        labels.notes.append("The attributes of shapes are not compared.")
    return labels


def _images(root: "Element", tracked: dict[int, list[Drawn]]) -> Iterator[tuple[Page, list[Drawn]]]:
    images = root.findall("image")
    names = [
        image.get("name") or _frame_name(int(number(image.get("id"), "an image's name"))) for image in images
    ]
    if len(set(names)) < len(names):  # a project's subsets may each have their own 0001.jpg
        folders = (image.get("subset") or image.get("task_id") for image in images)
        names = [f"{folder}/{name}" if folder else name for folder, name in zip(folders, names, strict=True)]
    for image, name in zip(images, names, strict=True):
        page = Page(
            name, side(image.get("width"), "an image's width"), side(image.get("height"), "an image's height")
        )
        drawn = [Drawn(each, each) for each in image if each.tag != "tag" and each.get("outside") != "1"]
        if tracked:
            drawn += tracked.pop(int(number(image.get("id"), "an image's id")), [])
        if tags := image.findall("tag"):
            page.tags = {"": choice(tag.get("label", "") for tag in tags)} | {
                f"{tag.get('label')}: {attribute.get('name')}": attribute.text.strip()
                for tag in tags
                for attribute in tag
                if attribute.text and attribute.text.strip()
            }
        yield page, drawn
    if tracked:
        raise InputError(f"a track has a shape on frame {min(tracked)}, which is none of its images")


def _tracked(root: "Element", labels: Labels) -> dict[int, list[Drawn]]:
    """The shapes of all tracks, by frame."""
    frames = defaultdict(list)
    for track in root.findall("track"):
        for element in track:
            if element.tag != "attribute" and element.get("outside") != "1":
                frames[int(number(element.get("frame"), "a track's frame"))].append(Drawn(element, track))
    if any(element.get("keyframe") == "0" for drawn in frames.values() for element, _ in drawn):
        labels.warn(
            "Shapes that CVAT interpolated between keyframes were compared too. Neighbouring frames are not "
            "independent, so intervals are too narrow"
        )
    return frames


def _frames(
    root: "Element", tracked: dict[int, list[Drawn]], labels: Labels
) -> Iterator[tuple[Page, list[Drawn]]]:
    """A video's frames, named as CVAT names them when it exports images."""
    start, stop, stride = (
        (root.findtext(f"meta/*/{name}") or "").removeprefix("step=")
        for name in ("start_frame", "stop_frame", "frame_filter")
    )
    frames = set(tracked)
    if start and stop:
        step = max(int(number(stride or "1", "frame_filter")), 1)
        frames.update(range(side(start, "start_frame"), side(stop, "stop_frame") + 1, step))
    else:
        labels.no_file_is_empty = True
    width, height = (side(root.findtext(f"meta//original_size/{name}"), name) for name in ("width", "height"))
    sizes = {
        task.findtext("id"): (side(size.findtext("width"), "width"), side(size.findtext("height"), "height"))
        for task in root.iterfind("meta/project/tasks/task")
        for size in task.findall("original_size")
    }
    video = split_suffix((root.findtext("meta/source") or root.findtext("meta/*/source") or "").strip())[0]
    for frame in sorted(frames):
        drawn = tracked.get(frame, [])
        size = sizes.get(drawn[0].owner.get("task_id") if drawn else None, (width, height))
        yield Page(f"{video}/{_frame_name(frame)}".removeprefix("/"), *size), drawn


def _frame_name(frame: int) -> str:
    return f"frame_{frame:06}"
