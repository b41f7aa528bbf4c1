"""with_simpleitk.py MASKS.npy: STAPLE."""

import json
import sys
import time

import numpy as np
import SimpleITK

masks = [SimpleITK.GetImageFromArray(mask.view(np.uint8)) for mask in np.load(sys.argv[1])[0]]
staple = SimpleITK.STAPLEImageFilter()
staple.Execute(masks)  # both sides time their second run
start = time.perf_counter()
staple.Execute(masks)
print(
    json.dumps(
        {"seconds": time.perf_counter() - start, "sensitivity": float(np.mean(staple.GetSensitivity()))}
    )
)
