"""Label Studio's exports that keep the raters: JSON, JSON_MIN and CSV."""

import math
from collections import Counter, defaultdict
from contextlib import suppress

from msgspec import Raw

from labelgauge.errors import InputError
from labelgauge.formats.contract import Labels, Page
from labelgauge.formats.files import Content
from labelgauge.formats.labelstudio_flat import photos_in, tasks_of_json, tasks_of_sheet
from labelgauge.formats.labelstudio_records import Annotation, Id, Result, Stored, Task, User
from labelgauge.formats.labelstudio_regions import fill_page
from labelgauge.formats.limits import check_coordinate
from labelgauge.formats.sheet import header_key, read_sheet
from labelgauge.formats.times import iso_seconds
from labelgauge.options.reading import ReadOptions

_Work = list[tuple[Task, Annotation]]
"""The annotations of one image, or of one list of images, perhaps from several tasks."""


def recognises(content: Content) -> bool:
    if content.start not in ("[", "{"):
        start = header_key(content.text[:2000])
        return all(key in start for key in ("annotationid", "annotator", "leadtime"))
    return (
        _is_flat(content)
        or (
            content.has_keys("result") and any(content.has_keys(key) for key in ("from_name", "completed_by"))
        )
        or content.has_keys("data", "annotations", "predictions")
    )


def _is_flat(content: Content) -> bool:
    return (
        content.start == "["
        and '"result"' not in content.text
        and content.has_keys("annotator", "annotation_id")
    )


def read(content: Content, options: ReadOptions) -> Labels:
    labels = Labels()
    work: defaultdict[tuple[str, ...], _Work] = defaultdict(list)
    for place, task in enumerate(_tasks(content, labels), 1):
        names = tuple(photos_in(task.data or {})[1]) or (f"task {place if task.id is None else task.id}",)
        for annotation in task.annotations or task.completions or ():
            if annotation.was_cancelled or annotation.skipped:
                labels.notes.append("Where a rater skipped a task, the image counts as not labelled.")
            else:
                work[names].append((task, annotation))
    if not work:
        raise InputError("no task has a submitted annotation. Skips, drafts and predictions are not ratings")
    raters = _rater_names([annotation.completed_by for own in work.values() for _, annotation in own])
    for names, own in work.items():
        try:
            labels.pages += _pages(names, own, raters, labels, options)
        except InputError as error:
            raise InputError(f"in the task of {names[0]!r}, {error}") from None
        _warn_of_shared_work(names[0], [annotation for _, annotation in own], labels)
    labels.notes = sorted(set(labels.notes))
    return labels


def _tasks(content: Content, labels: Labels) -> list[Task]:
    if content.start not in ("[", "{"):
        return tasks_of_sheet(read_sheet(content.text), labels)
    if _is_flat(content):
        return tasks_of_json(content.json(list[dict[str, Raw]]), labels)
    if content.start == "[":
        return list(content.json(list[Task]))
    if "result" not in content.json(dict[str, Raw]):
        return [content.json(Task)]
    stored = content.json(Stored)
    return [Task(stored.task.id, stored.task.data, [stored])]


def _user(user: Id | User | None) -> str | None:
    id = (user.email if user.id is None else user.id) if isinstance(user, User) else user
    return None if id is None else str(id)


def _rater_names(users: list[Id | User | None]) -> dict[str | None, str]:
    """The users who go by their e-mail address, and not by their number."""
    emails = {_user(user): user.email for user in users if isinstance(user, User) and user.email}
    uses = Counter(emails.values())
    return {id: email for id, email in emails.items() if uses[email] == 1}


def _pages(
    names: tuple[str, ...], work: _Work, raters: dict[str | None, str], labels: Labels, options: ReadOptions
) -> list[Page]:
    """A user's annotations of one image are their rounds, in the order in which they were submitted."""
    times = [_time(annotation) for _, annotation in work]
    order = sorted(range(len(work)), key=lambda n: (times[n] or 0, str(work[n][1].id).zfill(20)))
    results = [_by_item(work[n][1].result or [], len(names)) for n in order]
    sizes = [_size([result for own in results for result in own[item]]) for item in range(len(names))]
    pages = []
    done: defaultdict[str | None, list[Task]] = defaultdict(list)
    for n, by_item in zip(order, results, strict=True):
        task, annotation = work[n]
        user, truth = _user(annotation.completed_by), bool(annotation.ground_truth)
        if not (truth and options.ground_truth):
            _refuse_false_rounds(user, task, done[user])
            done[user].append(task)
        for name, size, own in zip(names, sizes, by_item, strict=True):
            page = Page(name, *size, raters.get(user, user), str(len(done[user]) or 1), ground_truth=truth)
            page.time = times[n] or math.nan
            page.seconds = math.nan if annotation.lead_time is None else annotation.lead_time / len(names)
            fill_page(page, own, labels)
            pages.append(page)
    return pages


def _refuse_false_rounds(user: str | None, task: Task, earlier: list[Task]) -> None:
    if earlier and user is None:
        raise InputError(
            "several annotations do not say who made them. Export the project as JSON, with completed_by"
        )
    if earlier and earlier[0].data != task.data:
        raise InputError(
            f"the tasks {earlier[0].id} and {task.id} have the same image but other data, and user {user} "
            "did both. Export only one task for each image"
        )


def _time(annotation: Annotation) -> float | None:
    """When it was submitted. A later edit, perhaps by a reviewer, would say nothing of the rater's pace."""
    if not isinstance(annotation.created_at, str):
        return annotation.created_at
    with suppress(ValueError, OverflowError):
        return iso_seconds(annotation.created_at)
    return None


def _by_item(results: list[Result], images: int) -> list[list[Result]]:
    """The results on each image of a task. An answer about the whole task goes with the first."""
    items: list[list[Result]] = [[] for _ in range(images)]
    for result in results:
        if not 0 <= (item := result.item_index or 0) < images:
            raise InputError(f"a region is on image {item + 1}, but the task's data lists {images}")
        items[item].append(result)
    return items


def _size(results: list[Result]) -> tuple[int, int]:
    sizes = {(result.original_width or 0, result.original_height or 0) for result in results}
    sizes = {(width, height) for width, height in sizes if width > 1 and height > 1}  # 1 × 1: not yet loaded
    if len(sizes) > 1:
        shown = " and as ".join(f"{width:g} × {height:g}" for width, height in sorted(sizes))
        raise InputError(
            f"the image is given as {shown}. Nothing is resized: correct original_width and original_height"
        )
    width, height = sizes.pop() if sizes else (0, 0)
    check_coordinate(max(width, height))
    return int(width), int(height)


def _warn_of_shared_work(image: str, annotations: list[Annotation], labels: Labels) -> None:
    prefilled = sum(
        each.parent_prediction is not None
        or any(result.origin in ("prediction", "prediction-changed") for result in each.result or ())
        for each in annotations
    )
    if prefilled > 1:
        labels.warn("Raters started from one shared prediction, which flatters agreement", image)
    elif prefilled:
        labels.notes.append("Some annotations started from a model's prediction.")
    for each in annotations:
        if each.parent_annotation is not None:
            labels.warn("Annotations started as a copy of another, which flatters agreement", image)
        if each.completed_by is not None and _user(each.updated_by) not in (None, _user(each.completed_by)):
            labels.warn("Annotations that someone else edited count as their first author's", image)
