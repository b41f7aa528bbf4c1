import numpy as np

from labelgauge.arrays import objects
from labelgauge.study import STANDARD, Coverage, Labelling, Study, Tags


def rated(answers):
    """A study from {"A" or "A@2" or "standard": [an answer, {question: answer} or None for each image]}."""
    labellings = [STANDARD if name == "standard" else Labelling(*name.split("@")) for name in answers]
    rows = [
        (image, labelling, question, str(answer))
        for image, said in enumerate(zip(*answers.values(), strict=True))
        for labelling, own in enumerate(said)
        if own is not None
        for question, answer in sorted(own.items() if isinstance(own, dict) else [("", own)])
    ]
    image, labelling, question, answer = map(list, zip(*rows, strict=True))
    covered = np.unique([image, labelling], axis=1)
    count, pages = max(image) + 1, covered.shape[1]
    names, nothing, unknown = (
        objects([str(n) for n in range(count)]),
        np.full(count, None),
        np.full(pages, np.nan),
    )
    return Study(
        images=names,
        sizes=np.zeros((count, 2), np.int64),
        paths=names,
        photos=nothing,
        rois=nothing,
        classes=(),
        labellings=tuple(labellings),
        coverage=Coverage(*covered, np.full(pages, None), np.full(pages, "", object), unknown, unknown),
        tags=Tags(np.array(image), np.array(labelling), objects(question), objects(answer)),
    )
