"""A model's result file has only ids. The file that it was run on says what they stand for."""

from msgspec.structs import replace

from labelgauge.errors import InputError, listed
from labelgauge.formats.classes import agreed_ids
from labelgauge.formats.context import Context
from labelgauge.formats.contract import Labels, Page
from labelgauge.formats.names import clean_path, plain_stem
from labelgauge.formats.sources import Source


def explain_ids(sources: list[Source], context: Context) -> None:
    """Put names in place of ids: the standard's, or else those that all other files agree on."""
    if not (bare := [source for source in sources if any(labels.ids_only for _, labels in source.read)]):
        return
    others = [source for source in sources if source not in bare]
    with_ids = [source for source in others if any(labels.image_ids for _, labels in source.read)]
    tables = [
        labels for source in [s for s in with_ids if s.is_standard] or with_ids for _, labels in source.read
    ]
    stems = {plain_stem(clean_path(name)): name for labels in tables for name in labels.image_names}
    by_id = agreed_ids(
        {
            str(id): plain_stem(clean_path(name))
            for id, name in zip(each.image_ids, each.image_names, strict=True)
        }
        for each in tables
    )
    images = {id: stems[stem] for id, stem in by_id.items()}
    classes = agreed_ids(labels.class_ids for labels in tables)
    if not tables:  # COCO's own images are named after their ids
        names = (page.image for source in others for _, labels in source.read for page in labels.pages)
        images = {
            str(int(stem)): name for name in names if (stem := plain_stem(clean_path(name))).isdecimal()
        }
    for source in bare:
        ids = {page.image for _, labels in source.read for page in labels.pages}
        stated = {str(id) for labels in tables for id in labels.image_ids}
        if others and (unclear := (ids & stated) - set(images) or (ids if ids.isdisjoint(images) else set())):
            raise InputError(
                f"{source.path} is a result file, with ids in place of names, and the "
                "other files do not settle "
                f"which image is {listed(sorted(unclear))}. Give the COCO file that "
                "the model ran on as --standard."
            )
        source.read = [(file, _named(labels, images, classes)) for file, labels in source.read]
        # A model that found nothing in an image leaves no trace of it.
        if context.options.no_file != "unlabelled":
            silent = [Page(name, maybe_unseen=True) for id, name in images.items() if id not in ids]
            source.read.append((source.read[0][0], Labels(silent)))


def _named(labels: Labels, images: dict[str, str], classes: dict[str, str]) -> Labels:
    if not labels.ids_only or labels.table is None:
        return labels
    return replace(
        labels,
        pages=[replace(page, image=images.get(page.image, page.image)) for page in labels.pages],
        table=replace(labels.table, names=[classes.get(id, id) for id in labels.table.names]),
        no_file_is_empty=not images,
    )
