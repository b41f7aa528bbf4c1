from typing import Any

from labelgauge.cli.options import Json, Output, Sources, with_options
from labelgauge.cli.output import present, progress_bar


@with_options()
def command(sources: Sources, output: Output = None, json: Json = False, **options: Any) -> None:
    """Measure how far the raters agree, and say what to fix first."""
    from labelgauge.api.check import check

    with progress_bar() as progress:
        result = check(sources, progress=progress, **options)
        if output is not None:
            result.save(output)
    present(result, output=output, as_json=json)
