"""with_labelgauge.py boxes FILE... | masks MASKS.npy | staple MASKS.npy: the API, after its imports."""

import json
import sys
import time

import numpy as np

import labelgauge as lg

task, *files = sys.argv[1:]
check, merge = lg.check, lg.merge
if task == "boxes":
    sources = files
else:
    labellings = [
        {str(n): mask for n, mask in enumerate(masks)} for masks in np.load(files[0]).swapaxes(0, 1)
    ]
    sources = (
        {"A": labellings[:2], "B": labellings[2:]}
        if task == "masks"
        else dict(zip("ABCDE", labellings, strict=True))
    )

# A tiny study first, since some modules are imported on first use.
check({rater: {"a": np.eye(9, dtype=bool)} for rater in "AB"}).verdict  # noqa: B018
if task == "staple":
    merge(sources, method="staple")  # both sides time their second run

start = time.perf_counter()
if task == "staple":
    table = merge(sources, method="staple").tables["raters"]
    seconds, answer = time.perf_counter() - start, {"sensitivity": table["sensitivity"].mean()}
else:
    result = check(sources)
    _ = result.summary, result.verdict
    seconds = time.perf_counter() - start
    answer = (
        {"alpha": result.value("alpha")} if task == "boxes" else {"mean_kappa": result.pixels["value"].mean()}
    )
print(json.dumps({"seconds": seconds, **answer}))
