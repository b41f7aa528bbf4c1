"""Terminals on which users' text stays text."""

import io
import re
from typing import Any

from rich.console import Console, RenderableType

WIDTH = 100
_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: object) -> str:
    """Spell out the characters that a terminal would obey."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # Rich would exit with 1, which here means a missed limit


def make_console(**options: Any) -> Console:
    console = _Console(markup=False, emoji=False, highlight=False, **options)
    console.width = min(console.width, WIDTH) if console.is_terminal else WIDTH
    return console


def as_text(renderable: RenderableType) -> str:
    console = make_console(file=(text := io.StringIO()), force_jupyter=False, force_terminal=False)
    console.print(renderable)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def as_html(renderable: RenderableType) -> str:
    console = make_console(file=io.StringIO(), force_jupyter=False, force_terminal=False, record=True)
    console.print(renderable)
    return console.export_html(inline_styles=True, code_format='<pre style="line-height:1.3">{code}</pre>')
