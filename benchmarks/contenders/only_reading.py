"""only_reading.py json|png|nifti PATH...: read the files on one thread, and do nothing with them."""

import sys
from pathlib import Path

kind, *paths = sys.argv[1:]
if kind == "json":
    import json

    loaded = [json.loads(Path(path).read_text()) for path in paths]
elif kind == "png":
    from PIL import Image

    for file in (file for path in paths for file in Path(path).glob("*.png")):
        with Image.open(file) as image:
            image.load()
else:
    import nibabel
    import numpy as np

    for file in (file for path in paths for file in Path(path).glob("*.nii.gz")):
        np.asanyarray(nibabel.load(file).dataobj)
