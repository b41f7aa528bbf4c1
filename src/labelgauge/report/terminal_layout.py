"""Lines for a terminal of any width. Ours are plain ASCII, and colour only repeats what words say."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from labelgauge.findings.evidence import Row
from labelgauge.report.console import harmless


@dataclass(frozen=True)
class Page:
    console: Console
    width: int

    def hang(self, label: str | Text, *parts: str | tuple[str, str], indent: int) -> list[Text]:
        """A label, then text that wraps beside it. A part is text, or text and its style."""
        body = Text.assemble(
            *(plain(part) if isinstance(part, str) else (plain(part[0]), part[1]) for part in parts)
        )
        head = Text(label, "bold") if isinstance(label, str) else label
        lines = []
        for line in body.wrap(self.console, max(self.width - indent, 10), overflow="fold"):
            line.rstrip()
            lines.append(Text.assemble(head, " " * (indent - head.cell_len), line))
            head = Text()
        return lines


@dataclass(frozen=True)
class Screen:
    """Lays itself out once the width is known."""

    lines: Callable[[Page], list[Text]]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Text("\n").join(self.lines(Page(console, options.max_width)))


def plain(text: object) -> str:
    return harmless(text).replace("\n", "\\n")


def name(text: object, most: int = 30) -> str:
    """A user's name for something. Both ends of a long one are kept, since either may be what differs."""
    whole = plain(text)
    return whole if len(whole) <= most else f"{whole[: most // 2 - 1]}...{whole[2 - most // 2 :]}"


def fitted(items: Sequence[str], room: int, *, total: int | None = None) -> str:
    """As many items as there is room for, at least one, and how many more there are of `total`."""
    total, shown = len(items) if total is None else total, list(items[:1])
    for item in items[1:]:
        rest = len(f" and {total:,} more") * (len(shown) + 1 < total)
        if cell_len(", ".join([*shown, item])) + rest > room:
            break
        shown.append(item)
    return ", ".join(shown) + (f" and {total - len(shown):,} more" if total > len(shown) else "")


def number(value: float | None, spec: str = "z.2f") -> str:
    return "-" if value is None else format(value, spec)


def span(row: Row, spec: str = "z.2f") -> str:
    return "-" if None in (row["low"], row["high"]) else f"{row['low']:{spec}} to {row['high']:{spec}}"


def subject(row: Row) -> list[str]:
    """The raters, class and region that a figure is about."""
    raters = " & ".join(name(rater, 20) for rater in row["raters"])
    return [part for part in (raters, row["class"] and name(row["class"], 24), row["region"]) if part]
