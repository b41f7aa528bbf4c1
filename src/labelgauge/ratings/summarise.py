"""From answers to figures."""

from collections.abc import Iterator
from functools import partial
from itertools import product

from labelgauge.options.kinds import KindOptions
from labelgauge.ratings.answers import Answers, places_on_scale
from labelgauge.ratings.coefficients import Measured, alpha, cohen_kappa, fleiss_kappa, over_questions
from labelgauge.ratings.comparisons import comparisons, in_blocks, matched_share, units
from labelgauge.ratings.tables import attribute_table, confusion_table, disagreement_table
from labelgauge.result.counts import Context, Counts, Summary
from labelgauge.result.figures import Figures

ONE_ANSWER = "all the answers are the same"


def summarise_ratings(counts: Counts, context: Context, options: KindOptions) -> Summary:
    study = context.study
    if not len(counts.get("answers", ())):
        return Summary()
    answers = Answers.of(counts["answers"], study)
    places, warnings = places_on_scale(answers, study, options)
    rows, raters, several = answers.rows.assign(place=places), len(study.raters), len(answers.questions) > 1

    def named(metric: str, *parts: Measured) -> Iterator[Figures]:
        for keys, estimate in parts:
            columns = {
                "raters": context.raters(keys["first"], keys["second"]),
                "class": answers.classes(keys["question"]),
            }
            yield Figures(metric, estimate, ONE_ANSWER, columns)

    def coefficient(metric: str, measured: Measured) -> Iterator[Figures]:
        return named(metric, over_questions(measured), measured) if several else named(metric, measured)

    figures: list[Figures] = []
    prefix = "rating_" if study.has_masks or len(study.shapes) else ""  # those have an alpha of their own
    if len(first_trials := units(rows, raters, all_trials=False)):
        figures += coefficient(
            prefix + "alpha", alpha(first_trials, context, ordinal=options.scale == "ordinal")
        )
        figures += coefficient(
            prefix + "fleiss_kappa", fleiss_kappa(units(rows, raters, all_trials=True), context)
        )
    compared = comparisons(rows, raters)
    if not compared:
        return Summary(
            warnings=["No whole-image question was answered twice for one image, so none is measured."]
        )
    for each in compared:
        for pairs in in_blocks(each.pairs):
            figures += coefficient(f"rating_kappa_{each.name}", cohen_kappa(pairs, context))
        for by_question, matched in product((False, True)[: 1 + several], in_blocks(each.matched)):
            figures += named(f"matched_{each.name}", matched_share(matched, context, by_question=by_question))
    tables = {
        "attribute_agreement": partial(attribute_table, figures, compared, answers, context),
        "rating_confusion": partial(confusion_table, compared, answers, context),
        "rating_disagreements": partial(disagreement_table, answers, context),
    }
    return Summary(figures, tables, {"scale": options.scale}, warnings)
