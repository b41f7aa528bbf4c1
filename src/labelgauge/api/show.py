"""Pictures of a result: the report, charts, and single images."""

from typing import Any


def render_report(result: Any) -> bytes:
    return b""


def draw(result: Any, what: str, **options: Any) -> Any:
    raise NotImplementedError
