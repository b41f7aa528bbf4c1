"""What comparisons are called in results."""

from labelgauge.arrays import Array, objects
from labelgauge.pixels.comparisons import Kind
from labelgauge.result.counts import Context
from labelgauge.table import Table

REGIONS = ("whole", "ring")
COUNTS = ("tp", "fn", "fp", "tn")
NO_VARIATION = "both masks are empty, or both are full"
METRICS = {
    Kind.WITHIN: "kappa_within",
    Kind.BETWEEN: "kappa_between",
    Kind.OVERALL: "kappa_overall",
    Kind.FLEISS: "fleiss_kappa",
    Kind.STANDARD: "kappa_standard",
    Kind.STANDARD_ROUND: "kappa_standard",
}


def name_columns(kind: Kind, keys: Table, context: Context) -> dict[str, Array]:
    """The `raters` and `round` of some comparisons of one kind."""
    if kind != Kind.STANDARD_ROUND:
        return {"raters": context.raters(keys["first"], keys["second"])}
    rounds = objects([labelling.round for labelling in context.study.labellings])
    return {"raters": context.raters(keys["first"]), "round": rounds[keys["second"]]}
