"""Average precision, log-average miss rate, precision and recall."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from ...scenes.errors import InputError
from ..boxes import centres, sides
from .annotations import Annotations
from .matching import FALSE_ALARM, HIT, IGNORED, match
from .pairing import pair_frames

Protocol = Literal["coco", "caltech"]

_COCO_IOUS = np.linspace(0.5, 0.95, 10)
_COCO_RECALLS = np.linspace(0, 1, 101)
_COCO_DETECTIONS = 100
_CALTECH_ASPECT = 0.41
_CALTECH_FALSE_HEIGHT_PX = 40  # its labels under 50 px are ignored, and so is what nearly matches them
_FALSE_ALARM_RATES = np.logspace(-2, 0, 9)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """How one set of detections did. The arrays follow the detections that count, by falling score."""

    source: str
    frames: int
    people: int
    ap: float
    ap_50_95: float | None  # COCO's mean over ten IoU thresholds; None under the other protocol
    scores: np.ndarray
    hits: np.ndarray  # running counts
    false_alarms: np.ndarray
    notes: tuple[str, ...]

    @property
    def recalls(self) -> np.ndarray:
        return self.hits / self.people

    @property
    def precisions(self) -> np.ndarray:
        return self.hits / (self.hits + self.false_alarms)

    @property
    def miss_rate(self) -> float:
        """The geometric mean of the miss rate at nine rates from 0.01 to 1 false alarms a frame."""
        reached = np.searchsorted(self.false_alarms, _FALSE_ALARM_RATES * self.frames, side="right")
        misses = 1 - np.append(0, self.recalls)[reached]
        return float(np.exp(np.log(np.maximum(misses, 1e-4)).mean()))

    def figures(self) -> dict[str, float | None]:
        """Precision, recall and F1 are of all detections; `best_f1` is of those from `best_score` up."""
        f1 = 2 * self.hits / (self.people + self.hits + self.false_alarms)
        some = len(f1) > 0
        return {
            "ap": self.ap,
            "ap_50_95": self.ap_50_95,
            "miss_rate": self.miss_rate,
            "precision": float(self.precisions[-1]) if some else 0.0,
            "recall": float(self.recalls[-1]) if some else 0.0,
            "f1": float(f1[-1]) if some else 0.0,
            "best_f1": float(f1.max(initial=0)),
            "best_score": float(self.scores[f1.argmax()]) if some else None,
        }


def evaluate(
    labels: Annotations,
    detections: Annotations,
    protocol: Protocol = "coco",
    *,
    iou: float = 0.5,
    min_score: float | None = None,
    max_detections: int | None = None,
    allow_missing: bool = False,
) -> Evaluation:
    """Score detections on the labelled frames; docs/evaluating.md describes the protocols.

    `max_detections` is how many of a frame's best count. COCO's 100 is the default under that protocol,
    unless a frame has more people than that. `allow_missing` accepts detections that lack labelled images.
    """
    people = int(np.count_nonzero(~labels.ignored))
    for valid, problem in [
        (protocol in get_args(Protocol), f"the protocol is coco or caltech, not {protocol}"),
        (0 < iou <= 1, f"an IoU threshold lies above 0 and up to 1, which {iou} does not"),
        (max_detections is None or max_detections > 0, "at least one detection a frame has to count"),
        (people, f"{labels.source}: has no labelled people, other than ignored ones"),
    ]:
        if not valid:
            raise InputError(problem)
    like_coco = protocol == "coco"
    found, notes = pair_frames(labels, detections, allow_missing)
    if min_score is not None:
        found = found.take(found.scores >= min_score)
    labels, found = _in_one_unit(labels, found, standard_shape=not like_coco)
    found = found.take(np.lexsort((-found.scores, found.frame_index)))
    crowded = np.bincount(labels.frame_index[~labels.ignored]).max() > _COCO_DETECTIONS
    if most := max_detections or (_COCO_DETECTIONS if like_coco and not crowded else None):
        ranks = np.arange(len(found.scores)) - np.searchsorted(found.frame_index, found.frame_index)
        if dropped := np.count_nonzero(ranks >= most):
            notes.append(f"{dropped:,} detections beyond each frame's best {most} are not scored")
            found = found.take(ranks < most)

    outcomes = match(labels, found, np.append(iou, _COCO_IOUS if like_coco else []), like_coco)
    if not like_coco:
        small = sides(found.boxes)[:, 1] < _CALTECH_FALSE_HEIGHT_PX
        outcomes[(outcomes == FALSE_ALARM) & small] = IGNORED
    order = np.argsort(-found.scores, kind="stable")
    outcomes = outcomes[:, order]
    aps = [_average_precision(row[row != IGNORED] == HIT, people, like_coco) for row in outcomes]
    counted = outcomes[0] != IGNORED
    hit = outcomes[0, counted] == HIT
    return Evaluation(
        source=detections.source,
        frames=len(labels.frames),
        people=people,
        ap=aps[0],
        ap_50_95=float(np.mean(aps[1:])) if like_coco else None,
        scores=found.scores[order][counted],
        hits=hit.cumsum(),
        false_alarms=(~hit).cumsum(),
        notes=tuple(notes),
    )


def _in_one_unit(labels: Annotations, found: Annotations, standard_shape: bool) -> list[Annotations]:
    """Both in pixels, or both in fractions if that is all they have, since an IoU is the same in either."""
    if labels.relative == found.relative and not standard_shape:
        return [labels, found]
    sizes = labels.frames.sizes
    if sizes is None:
        need = (
            "the caltech protocol clips boxes to the frame" if standard_shape else "YOLO boxes are fractions"
        )
        raise InputError(f"{labels.source}: does not give the frames' size, and {need}; give --size WxH")
    both = [labels.in_pixels(sizes), found.in_pixels(sizes)]
    return [_standardised(side, sizes) for side in both] if standard_shape else both


def _standardised(side: Annotations, sizes: np.ndarray) -> Annotations:
    """Clipped to the frame and of one aspect ratio, so that a labeller's habit for width decides nothing."""
    boxes = side.boxes.clip(0, np.tile(sizes[side.frame_index], 2))
    boxes[:, ::2] = centres(boxes)[:, :1] + sides(boxes)[:, 1:] * _CALTECH_ASPECT * (-0.5, 0.5)
    return replace(side, boxes=boxes)


def _average_precision(hit: np.ndarray, people: int, like_coco: bool) -> float:
    """The area under the curve of the best precision at each recall or beyond; COCO samples it 101 times."""
    ranks = np.flatnonzero(hit) + 1
    hits = np.arange(1, len(ranks) + 1)
    precisions = np.maximum.accumulate((hits / ranks)[::-1])[::-1]
    if like_coco:
        return float(np.append(precisions, 0)[np.searchsorted(hits / people, _COCO_RECALLS)].mean())
    return float(precisions.sum() / people)
