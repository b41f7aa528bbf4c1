"""with_iaa_od.py all|alpha|alpha-timed GROUPS FILE...: iaa-od, reusing its units wherever it can."""

import json
import sys
import time
from pathlib import Path

import iaa_od

task, groups, *files = sys.argv[1:]
labellings = [iaa_od.GroundTruth.from_file(file, name=f"rater {n}") for n, file in enumerate(files)]
start = time.perf_counter()
result = iaa_od.alpha(labellings)
answer = {"alpha": result.alpha}
if task == "alpha-timed":
    answer["seconds"] = time.perf_counter() - start
if task == "all":
    number = {name: n for n, name in labellings[0].categories_dict.items()}
    merged = {
        group: [number[name] for name in names]
        for group, names in json.loads(Path(groups).read_text()).items()
    }
    iaa_od.all_raters_vitality(labellings, precomputed_result=result)
    iaa_od.scale_complexity(labellings, collapsed_categories=merged, precomputed_result=result)
    iaa_od.l_score(labellings, precomputed_result=result)
    iaa_od.c_score(labellings)
    iaa_od.per_image_granularities(result, benchmark=iaa_od.all_granularities(result))
print(json.dumps(answer))
