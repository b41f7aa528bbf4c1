"""report.html: one file that needs no network and no server."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from labelgauge.errors import counted
from labelgauge.findings.finding import Finding
from labelgauge.findings.verdict import Verdict
from labelgauge.report import glossary, palette
from labelgauge.report.charts import charts_of
from labelgauge.report.page import opening
from labelgauge.report.page.cards import rater_cards
from labelgauge.report.page.review import review_data
from labelgauge.report.page.sheets import sheets_of
from labelgauge.report.plate import Queue
from labelgauge.result.measurement import Measurement
from labelgauge.version import __version__

if TYPE_CHECKING:
    from jinja2 import Environment

STYLES = ("page.css", "opening.css", "charts.css", "review.css", "print.css")
SCRIPTS = ("tables.js", "picture.js", "print.js", "review.js")
POLICY = (
    "default-src 'none'; img-src data:; style-src {style}; script-src {script}; "
    "base-uri 'none'; form-action 'none'"
)
MOST_FINDINGS = 30


def render(measurement: Measurement, verdict: Verdict, findings: Sequence[Finding], queue: Queue) -> bytes:
    steps = opening.next_steps(measurement, verdict, findings)
    style, script = _colours() + _joined(STYLES), _joined(SCRIPTS)
    page = (
        _templates()
        .get_template("report.html")
        .render(
            version=__version__,
            style=style,
            script=script,
            policy=POLICY.format(style=_hash(style), script=_hash(script)),
            verdict=verdict,
            headline=opening.headline(verdict),
            facts=opening.facts(measurement.overview),
            steps=steps,
            further=findings[len(steps) : MOST_FINDINGS],
            findings_left_out=max(len(findings) - MOST_FINDINGS, 0),
            warnings=[glossary.without_paths(each) for each in measurement.warnings],
            notes=[glossary.without_paths(each) for each in measurement.overview.notes],
            settings=opening.settings(measurement),
            cards=rater_cards(measurement),
            charts=charts_of(measurement),
            sheets=sheets_of(measurement),
            review=review_data(queue, photos=measurement.options["photos"]),
        )
    )
    return page.encode(errors="backslashreplace")


@cache
def _templates() -> "Environment":
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters |= {
        "number": glossary.number,
        "tick": glossary.tick,
        "short": glossary.short,
        "plain": glossary.in_plain_words,
    }
    templates.globals |= {
        "term": glossary.term,
        "where": glossary.where,
        "counted": counted,
        "levels": glossary.LEVELS,
    }
    return templates


def _joined(names: Sequence[str]) -> str:
    return "\n".join((files(__name__) / "assets" / name).read_text("utf-8") for name in names)


def _colours() -> str:
    """The palette as classes, since the policy allows no style attribute."""
    scales = {
        "series": palette.SERIES,
        "outline": palette.OUTLINES,
        "good": palette.BLUES,
        "bad": palette.ORANGES,
    }
    rules = [
        f".{name}-{n}{{--colour:{each}}}" for name, scale in scales.items() for n, each in enumerate(scale)
    ]
    named = {
        name: getattr(palette, name.upper())
        for name in ("ink", "muted", "rule", "ground", "disputed", "ring")
    }
    return f":root{{{''.join(f'--{name}:{each};' for name, each in named.items())}}}{''.join(rules)}\n"


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
