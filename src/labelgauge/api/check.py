"""The main job."""

from collections.abc import Callable
from typing import Any, TypeVar

from labelgauge.api.analyses import choose_analyses, count_together
from labelgauge.api.measure import measure
from labelgauge.api.request import Request
from labelgauge.api.result import Result
from labelgauge.api.run import Run
from labelgauge.formats import require_comparable
from labelgauge.formats.sources import Sources
from labelgauge.garbage import collecting_rarely
from labelgauge.result.counts import Counts
from labelgauge.study import Study, UnsurveyedValueError
from labelgauge.workers import Progress

Outcome = TypeVar("Outcome")


def check(sources: Sources | Study, *, progress: Progress | None = None, **options: Any) -> Result:
    """Measure how far some labels agree.

    Args:
        sources: What the command line takes: a path, a pattern, a study file, or a list of
            "RATER@ROUND=PATH". Or a mapping from each rater to a labelling, or to a list of them, one per
            round. A labelling is a path, or a mapping from image names to masks or to `Boxes`.
        progress: Called with what is being done, how many steps are finished and how many there are.
        **options: Those of `labelgauge check`, with underscores: `standard="gold/"`, `kappa_limit=0.8`.

    Raises:
        InputError: Something is wrong with a file or an option. The message says what, and where.

    >>> import labelgauge as lg
    >>> a = {"photo": lg.Boxes([[0, 0, 10, 10], [20, 0, 10, 10]], ["cat", "dog"])}
    >>> b = {"photo": lg.Boxes([[1, 0, 10, 10]], ["cat"])}
    >>> round(lg.check({"A": a, "B": b}).value("detection_f1"), 3)
    0.667
    """
    request = Request.of(sources, options, progress)
    on_cluster = request.workers.scheduler is not None
    return with_study(request, lambda study: check_study(request, study), leave_geometry=on_cluster)


@collecting_rarely()
def with_study(
    request: Request, work: Callable[[Study], Outcome], *, leave_geometry: bool = False
) -> Outcome:
    """Read a study and work on it; once more, from a full survey, if a mask is unlike the sample."""
    try:
        return work(request.read(leave_geometry=leave_geometry))
    except UnsurveyedValueError:
        return work(request.read(survey_all=True, leave_geometry=leave_geometry))


def check_study(request: Request, study: Study) -> Result:
    require_comparable(study)
    run = request.start(study)
    return conclude(request, run, count_together(run, choose_analyses(run)))


def conclude(request: Request, run: Run, counts: dict[str, Counts]) -> Result:
    return Result(**vars(measure(run, counts)), run=run, inputs=lambda: request.files(run.study))
