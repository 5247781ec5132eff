"""Count the people who cross a line, by handing Passerby's detections to an outside tracker.

passerby detect gate.npz gate.mp4 --out - | python count_line.py 384 0 384 576 --fps 10
"""

import argparse
import json
import sys

import numpy as np
import supervision as sv
from trackers import ByteTrackTracker

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("line", type=float, nargs=4, metavar="PX", help="x1 y1 x2 y2")
parser.add_argument("--fps", type=float, default=10)
options = parser.parse_args()

# The model's threshold has already chosen the boxes, so each may start a track.
tracker = ByteTrackTracker(frame_rate=options.fps, track_activation_threshold=0, high_conf_det_threshold=0)
start, end = sv.Point(*options.line[:2]), sv.Point(*options.line[2:])
line = sv.LineZone(start, end, triggering_anchors=[sv.Position.BOTTOM_CENTER], minimum_crossing_threshold=2)

for record in map(json.loads, sys.stdin):
    if record["status"] != "ok":  # the camera saw nothing, which is not the same as nobody
        continue
    boxes = np.array([person["box"] for person in record["people"]]).reshape(-1, 4)
    scores = np.array([person["score"] for person in record["people"]])
    tracked = tracker.update(sv.Detections(boxes, confidence=scores, class_id=np.zeros(len(boxes), int)))
    line.trigger(tracked[tracked.tracker_id >= 0])

print(json.dumps({"in": line.in_count, "out": line.out_count}))
