"""The command line: a thin layer over the API.

Each command is a module with `describe`, which declares its arguments, and `run`, which gets them by name.
`run` imports the API itself, so that help and usage errors come at once.
"""

import argparse
import gc
import importlib
import io
import os
import sys

import labelgauge
from labelgauge.errors import InputError
from labelgauge.garbage import collect_rarely

COMMANDS = {
    "check": "Measure how far the raters agree, and say what to fix first.",
    "demo": "Simulate a study with planted faults, analyse it, and write the report.",
    "show": "Draw one image with its labels, or one chart.",
    "compare": "Say what changed between two saved results, and how sure that is.",
    "merge": "Merge the raters' labels into one set, and list what a person must decide.",
    "plan": "Start a blind study: hide a sample, twice, among each rater's ordinary work.",
    "collect": "Finish a blind study: find the repeats in the labels, and check them.",
    "watch": "Keep the screen and the report current as labels arrive, and raise alerts.",
}
BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 2, 130, 141


def main() -> None:
    """Exit with 0 when done, 1 when a --fail-under limit was missed, and 2 on bad input or usage."""
    from labelgauge.cli.output import complain

    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # unused here, and its idle threads spin
    collect_rarely()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        _run(*sys.argv[1:])
    except InputError as error:
        complain(str(error))
        sys.exit(BAD_INPUT)
    except MemoryError:
        complain("The study does not fit in memory. Try --jobs 1, or check its images in parts.")
        sys.exit(BAD_INPUT)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or flushing it would fail again
        if isinstance(error, BrokenPipeError):
            sys.exit(PIPE_CLOSED)
        complain(f"{error.filename or 'The output'}: {error.strerror or error}.")
        sys.exit(BAD_INPUT)
    finally:
        gc.freeze()  # nothing is worth collecting on the way out


def _run(name: str = "--help", *arguments: str) -> None:
    if name not in COMMANDS:
        overview = _overview()
        overview.parse_known_args([name])
        overview.error(f"there is no command {name!r}. Choose from: {', '.join(COMMANDS)}")
    command = importlib.import_module(f"labelgauge.cli.{name}")
    parser = argparse.ArgumentParser(f"labelgauge {name}", description=COMMANDS[name], allow_abbrev=False)
    command.describe(parser)
    given, unknown = parser.parse_known_intermixed_args(arguments)
    if unknown:
        from labelgauge.options.declare import flag, refuse_unknown

        options = [word.partition("=")[0] for word in unknown if word.startswith("-")]
        refuse_unknown(options, map(flag, vars(given)), what="option")
        parser.error(f"there are too many arguments: {' '.join(unknown)}")
    command.run(**vars(given))


def _overview() -> argparse.ArgumentParser:
    commands = "\n".join(f"  {name:9}{purpose}" for name, purpose in COMMANDS.items())
    parser = argparse.ArgumentParser(
        "labelgauge",
        usage="%(prog)s COMMAND ...",
        description=f"{labelgauge.__doc__}\n\ncommands:\n{commands}",
        epilog="To see it at work:  labelgauge demo\nFor each command:   labelgauge COMMAND --help",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"labelgauge {labelgauge.__version__}")
    return parser
