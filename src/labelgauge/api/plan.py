"""Hide a sample, twice, among each rater's ordinary work."""

import os
import secrets
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from labelgauge.errors import InputError, counted
from labelgauge.options.declare import refuse_unknown
from labelgauge.protocol.batches import check_places, unfinished_key, write_plan
from labelgauge.protocol.key import KEY_VERSION, Key, check_raters
from labelgauge.protocol.mixing import least_gap, mix
from labelgauge.protocol.originals import Originals, find_originals
from labelgauge.protocol.sample import listed_sample, random_sample, varied_sample
from labelgauge.study import natural_key
from labelgauge.workers import Progress, Workers

AnyPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Plan:
    """What `plan` wrote."""

    sample: tuple[str, ...]
    """The images that everyone labels twice, by their paths within the photos' folder."""
    batches: dict[str, tuple[Path, ...]]
    """Each rater's files, in order."""
    least_gap: int
    """How many places apart any two copies are, at least."""
    warnings: tuple[str, ...]


def plan(
    images: AnyPath,
    *,
    raters: str | Sequence[str],
    key: AnyPath,
    output: AnyPath,
    sample: int | AnyPath | Sequence[AnyPath] = 10,
    pick: Literal["varied", "random"] = "varied",
    seed: int | None = None,
    progress: Progress | None = None,
) -> Plan:
    """Write a batch of photos for each rater, and the key that `collect` needs afterwards.

    Args:
        images: A folder of photos, which may have sub-folders, or a pattern.
        raters: Their names, as a list or with commas.
        key: A new file, outside `output`.
        output: Receives a folder for each rater.
        sample: How many images everyone labels twice; or their names; or a text file with one on each line.
        pick: Choose them to differ in appearance, or by chance.
        seed: By default a secret one, kept in the key, so that no rater can replay the plan.

    Raises:
        InputError: Something is wrong with a file or an argument. Nothing has been written.
    """
    key_file, folder = Path(key).expanduser(), Path(output).expanduser()
    names = [name.strip() for name in (raters.split(",") if isinstance(raters, str) else raters)]
    check_raters(names := sorted(filter(None, names)))
    refuse_unknown([pick], ("varied", "random"), what="way to --pick the sample called")
    check_places(key_file, folder, names)
    if seed is None:
        seed = earlier.seed if (earlier := unfinished_key(key_file)) else secrets.randbits(63)
    elif not 0 <= seed < 2**63:
        raise InputError(f"--seed must lie between 0 and 2**63, but is {seed}.")
    originals, workers = find_originals(images), Workers(progress=progress)
    # With the names in the seed, two plans of other photos never share a batch's code.
    rng = np.random.default_rng([seed, zlib.crc32("\0".join([*originals.sizes, *names]).encode())])
    wanted, warnings = _wanted(sample, originals), list(originals.warnings)
    if not isinstance(wanted, int):
        chosen = listed_sample(originals, wanted)
    elif pick == "random":
        chosen = random_sample(originals, wanted, rng)
    else:
        chosen, unseen = varied_sample(originals, wanted, rng, workers)
        warnings += unseen
    chosen.sort(key=natural_key)
    batches = mix(originals.sizes, chosen, names, rng)
    made = Key(KEY_VERSION, seed, pick if isinstance(wanted, int) else "listed", tuple(chosen), batches)
    write_plan(made, originals, key_file, folder, workers)
    shortest = min(map(len, batches.values()))
    if shortest < 4 * len(chosen):
        warnings.append(
            f"{2 * len(chosen)} of the {shortest} images in a batch are copies, so raters may notice "
            "them. More photos, or a smaller --sample, would hide them better."
        )
    files = {rater: tuple(folder / rater / copy.file for copy in batch) for rater, batch in batches.items()}
    return Plan(made.sample, files, least_gap(shortest), tuple(warnings))


def _wanted(sample: int | AnyPath | Sequence[AnyPath], originals: Originals) -> int | list[str]:
    """A number of images, or their names."""
    if isinstance(sample, int) or (isinstance(sample, str) and sample.strip().removeprefix("-").isdecimal()):
        if not 1 <= int(sample) <= len(originals.sizes):
            raise InputError(
                f"The sample cannot be {counted(int(sample), 'image')}, as {originals.folder} holds "
                f"{counted(len(originals.sizes), 'photo')}. Give --sample a number from 1 to that."
            )
        return int(sample)
    if not isinstance(sample, str | os.PathLike):
        return [os.fspath(name) for name in sample]
    names = os.fspath(sample).split(",")
    if os.fspath(sample).lower().endswith((".txt", ".csv")):
        try:
            names = Path(sample).read_text("utf-8-sig").splitlines()
        except (OSError, UnicodeError) as error:
            raise InputError(f"The sample's list {sample} cannot be read as UTF-8 text ({error}).") from None
    return list(filter(None, (name.strip().strip('"') for name in names)))
