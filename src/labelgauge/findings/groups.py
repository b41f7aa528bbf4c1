"""Suggested class groups."""

from labelgauge.result.measurement import Measurement

GROUPS_FILE = "suggested_groups.json"


def groups_file(measurement: Measurement) -> bytes | None:
    return None
