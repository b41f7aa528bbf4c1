"""Dates and times as tools and spreadsheets write them, in seconds since 1970 UTC."""

import math
import re
from collections.abc import Sequence
from datetime import UTC, datetime

from labelgauge.errors import InputError

_EPOCH = re.compile(r"\d+(?:[.,]\d+)?")
_DATE = re.compile(r"(\d{1,4})([-./])(\d{1,2})\2(\d{1,4}),?[ T]+(\d{1,2})(:.*?)\s*([AP]M)?", re.IGNORECASE)
_YEAR_1990, _YEAR_2100 = 631_152_000, 4_102_444_800
_WAY_OUT = "Write times as in 2025-03-31 14:05:00"


def iso_seconds(text: str) -> float:
    """A time without a zone is UTC. Raises ValueError."""
    moment = datetime.fromisoformat(text)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def parse_times(texts: Sequence[str]) -> list[float]:
    """NaN for an empty text. Whether the day or the month comes first is settled by all of them together."""
    day_first = _day_comes_first(texts)
    seconds = {text: _seconds(text, day_first) for text in dict.fromkeys(texts) if text}
    return [seconds.get(text, math.nan) for text in texts]


def _day_comes_first(texts: Sequence[str]) -> bool:
    dates = [date for text in texts if not text[:4].isdigit() and (date := _DATE.fullmatch(text))]
    if any(date[2] == "." or int(date[1]) > 12 for date in dates):
        return True
    doubtful = [date for date in dates if int(date[1]) != int(date[3])]
    if doubtful and all(int(date[3]) <= 12 for date in dates):
        raise InputError(
            f"in the time {doubtful[0][0]!r}, either the day or the month could be first. {_WAY_OUT}"
        )
    return False


def _seconds(text: str, day_first: bool) -> float:
    if _EPOCH.fullmatch(text):
        for per_second in 1, 1e3, 1e6, 1e9:
            if _YEAR_1990 <= (seconds := float(text.replace(",", ".")) / per_second) < _YEAR_2100:
                return seconds
    elif ":" in text:
        try:
            return iso_seconds(_as_iso(text.removesuffix("UTC").rstrip(), day_first))
        except (ValueError, OverflowError):
            pass
    raise InputError(f"{text!r} is not a date with a time of day. {_WAY_OUT}, or as seconds since 1970")


def _as_iso(text: str, day_first: bool) -> str:
    if not (date := _DATE.fullmatch(text)):
        return text
    first, _, second, third, hour, rest, half = date.groups()
    year, month, day = (
        (first, second, third)
        if len(first) == 4
        else (third, second, first)
        if day_first
        else (third, first, second)
    )
    if half:
        hour = int(hour) % 12 + 12 * (half.upper() == "PM")
    return f"{'20' * (len(year) == 2)}{year}-{month:0>2}-{day:0>2}T{hour:0>2}{rest}"
