"""Read a generated data set with an outside loader, as a training script would.

passerby generate --size 640x480 --height 4 --tilt 20 --fov 60 --count 100 --format coco --out people
python load_dataset.py people
"""

import json
import sys
from pathlib import Path

import supervision as sv

folder = Path(sys.argv[1])
dataset = sv.DetectionDataset.from_coco(str(folder / "images"), str(folder / "annotations.json"))
sizes, people = set(), 0
for _, image, labels in dataset:
    sizes.add(image.shape[1::-1])
    people += len(labels)

print(json.dumps({"classes": dataset.classes, "images": len(dataset), "sizes": [*sizes], "people": people}))
