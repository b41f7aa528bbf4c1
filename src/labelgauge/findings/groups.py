"""Suggested class groups: of the merges that the confusions call for, those that raise alpha most."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from labelgauge.findings.confusions import class_totals
from labelgauge.result.measurement import Measurement
from labelgauge.statistics.alpha import alpha
from labelgauge.table import Table

GROUPS_FILE = "suggested_groups.json"
COLUMNS = ("step", "group", "classes", "gain", "alpha")
MOST_STEPS = 200


def groups_table(cells: Table, confused: Table, classes: Sequence[str]) -> Table:
    """A row for each merge in turn, with the team's alpha after it. `cells` holds the team's coincidences.

    Two groups merge only if half or more of the pairs across them are confused, so that one class that is
    mistaken for everything does not chain all together.
    """
    number = {name: n for n, name in enumerate(classes)}
    pairs = [(number[row["first_class"]], number[row["second_class"]]) for row in confused]
    totals = class_totals(cells, len(classes))
    slips = cells.take(cells["given"] != cells["other"]).assign(image=0).totals("given", "other")
    group_of, rows = np.arange(len(classes)), []
    for step in range(1, MOST_STEPS + 1):
        sizes, amounts = np.bincount(group_of), np.bincount(group_of, totals)
        links = Counter(tuple(sorted(group_of[[a, b]].tolist())) for a, b in pairs)
        merges = [
            (a, b) for (a, b), count in sorted(links.items()) if a != b and 2 * count > sizes[a] * sizes[b]
        ]
        given, other = group_of[slips["given"]], group_of[slips["other"]]
        code = np.minimum(given, other) * len(classes) + np.maximum(given, other)
        a, b = np.array(merges, np.int64).reshape(-1, 2).T
        mended = np.bincount(code, slips["amount"], len(classes) ** 2 if merges else 0)[a * len(classes) + b]
        observed, expected = 2 * slips["amount"][given != other].sum(), totals.sum() ** 2 - (amounts**2).sum()
        after = alpha(totals.sum(), observed - 2 * mended, expected - 2 * amounts[a] * amounts[b])
        gain = np.nan_to_num(after - alpha(totals.sum(), observed, expected))
        if not (gain > 0).any():
            break
        best = int(gain.argmax())
        group_of[group_of == b[best]] = a[best]
        members = tuple(classes[n] for n in np.flatnonzero(group_of == a[best]).tolist())
        merge = (step, " or ".join(members), members, float(gain[best]), float(after[best]))
        rows.append(dict(zip(COLUMNS, merge, strict=True)))
    return Table.from_rows(rows, COLUMNS)


def groups_file(measurement: Measurement) -> bytes | None:
    """The groups after the last merge, as `--groups` takes them; or None if none is suggested."""
    import msgspec

    groups: dict[str, tuple[str, ...]] = {}
    for row in measurement.tables.get("suggested_groups", ()):
        groups = {name: members for name, members in groups.items() if members[0] not in row["classes"]}
        groups[row["group"]] = row["classes"]
    return msgspec.json.format(msgspec.json.encode(groups)) + b"\n" if groups else None
