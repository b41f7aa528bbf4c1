"""The analyses that a check chooses from."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from labelgauge.api.batches import Counter
from labelgauge.api.costs import object_cost, pixel_cost, total
from labelgauge.api.kinds import DISTANCES, RATINGS
from labelgauge.api.run import Analysis, Run
from labelgauge.arrays import Ints
from labelgauge.errors import InputError
from labelgauge.formats.repeats import fingerprints
from labelgauge.objects.chance import against_chance, chance_table
from labelgauge.objects.count import count_objects, count_sweep
from labelgauge.objects.summarise import summarise_objects, sweep_table
from labelgauge.pixels.count import count_pixels
from labelgauge.pixels.summarise import summarise_pixels
from labelgauge.result.counts import Counts, Summary, renumber_counts
from labelgauge.study import Study
from labelgauge.table import Table


def _has_objects(run: Run) -> bool:
    study = run.study
    return (
        run.settings.measuring.only in (None, "objects")
        and (not study.has_masks or (study.formats == ("masks",) and len(study.shapes) > 0))
        and (len(study.shapes) > 0 or not len(study.tags))
    )


def _has_pixels(run: Run) -> bool:
    study, only = run.study, run.settings.measuring.only
    if only is not None:
        return only == "pixels" and (study.has_masks or len(study.shapes) > 0)
    return study.has_masks or (study.shapes.any_region and bool(study.sizes[study.shapes.image].all()))


def _summarise_objects(counts: Counts, run: Run) -> Summary:
    summary = summarise_objects(counts, run.context)
    tables: dict[str, Callable[[], Table]] = {**summary.tables, "random_rater": partial(_random_rater, run)}
    if "scenes" in counts:
        tables["sweep"] = lambda: sweep_table(
            run.count(partial(count_sweep, options=run.settings.measuring), object_cost), run.context
        )
    return replace(summary, tables=tables)


def _random_rater(run: Run) -> Table:
    study, images = against_chance(run.study, run.settings.measuring.seed)
    chance = replace(run, study=study)
    counts = renumber_counts(chance.count(OBJECTS.counter(run), object_cost), images)
    return chance_table(counts, replace(run.context, study=study))


OBJECTS = Analysis(
    "objects",
    _has_objects,
    lambda run: partial(count_objects, options=run.settings.measuring),
    object_cost,
    _summarise_objects,
)
PIXELS = Analysis(
    "pixels",
    _has_pixels,
    lambda run: partial(count_pixels, options=run.settings.measuring),
    pixel_cost,
    lambda counts, run: summarise_pixels(counts, run.context),
)
ANALYSES = (OBJECTS, PIXELS, DISTANCES, RATINGS)
FINGERPRINTS = "fingerprints"


def choose_analyses(run: Run) -> list[Analysis]:
    if chosen := [analysis for analysis in ANALYSES if analysis.applies(run)]:
        return chosen
    only = run.settings.measuring.only
    hint = " If their values number objects, add --mask-values instances." if only == "objects" else ""
    held = "masks" if run.study.has_masks else "shapes" if len(run.study.shapes) else "no shapes or masks"
    raise InputError(f"--only {only} leaves nothing to measure: the sources hold {held}.{hint}")


def count_together(run: Run, analyses: Sequence[Analysis], images: Ints | None = None) -> dict[str, Counts]:
    """The counts of each analysis by its name, and any shapes' fingerprints, from a single pass."""
    counters = {each.name: each.counter(run) for each in analyses}
    if len(run.study.shapes):
        counters[FINGERPRINTS] = _count_fingerprints
    joined = run.count(
        partial(_count_each, counters), lambda study: total([each.cost(study) for each in analyses]), images
    )
    counts: dict[str, Counts] = {name: {} for name in counters}
    for key, table in joined.items():
        name, _, own = key.partition("/")
        counts[name][own] = table
    return counts


def _count_each(counters: dict[str, Counter], batch: Study) -> Counts:
    if {OBJECTS.name, PIXELS.name} <= counters.keys() and not batch.has_masks:
        batch = batch.with_pixels()
    return {f"{name}/{own}": table for name, count in counters.items() for own, table in count(batch).items()}


def _count_fingerprints(batch: Study) -> Counts:
    return {FINGERPRINTS: fingerprints(batch)}
