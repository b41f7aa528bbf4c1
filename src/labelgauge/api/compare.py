"""Did the fix help?"""

import os
from dataclasses import dataclass
from typing import Any

from labelgauge.api.printable import Printable
from labelgauge.api.result import Result, load
from labelgauge.errors import InputError, listed
from labelgauge.findings.changes import change_table, differences_of_study
from labelgauge.garbage import collecting_rarely
from labelgauge.result.store import SCHEMA
from labelgauge.table import Table


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Printable):
    """What changed between two results. It prints as the command line's screen."""

    old: Result
    new: Result
    changes: Table
    """A row for each figure that both have: `old`, `new`, `change`, its 95% interval, and a `reading`."""
    warnings: tuple[str, ...]

    def to_json(self) -> str:
        import msgspec

        verdicts = {"old": self.old.verdict.status, "new": self.new.verdict.status}
        content = {
            "schema": SCHEMA,
            "verdict": verdicts,
            "changes": list(self.changes),
            "warnings": self.warnings,
        }
        return msgspec.json.encode(content).decode()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the changes as CSV. Only an earlier comparison is overwritten."""
        from labelgauge.files import write_file
        from labelgauge.report.csv_file import to_csv

        write_file(path, to_csv(self.changes), marker=to_csv(self.changes.take(slice(0))))

    def __rich__(self) -> Any:
        from labelgauge.report.terminal_changes import screen

        return screen(self.changes, (self.old, self.new), (self.old.verdict, self.new.verdict), self.warnings)


@collecting_rarely()
def compare(old: Result | str | os.PathLike[str], new: Result | str | os.PathLike[str]) -> Comparison:
    """How each figure changed from one result to another, paired on the images that have the same name.

    Args:
        old, new: Results, or the folders that they were saved in.

    Raises:
        InputError: A result cannot be read, or the two have no figure in common.
    """
    before, after = (each if isinstance(each, Result) else load(each) for each in (old, new))
    changes = change_table(before, after)
    if not len(changes):
        held = (
            f"{listed(each.overview.analyses)} by {listed(each.overview.raters)}" for each in (before, after)
        )
        raise InputError(
            "The results have no figure in common: the old one measured {}, and the new one {}. "
            "Check both with the same --only, and give the raters the same names.".format(*held)
        )
    return Comparison(before, after, changes, tuple(differences_of_study(before, after)))
