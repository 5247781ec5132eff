"""Training the second look, on what the sweep proposes."""

from typing import NamedTuple

import numpy as np

from ..boosting import Boosting, Ensemble
from ..features import CELL, Pyramid
from ..scanning.perspective import Perspective
from ..scanning.plan import WindowPlan
from ..scanning.scanner import close_ups, proposals
from ..scanning.stage import Stage
from ..scanning.sweep import Sweep
from ..scanning.window import FINE
from .crew import Crew
from .labels import LEAST_VISIBLE, match
from .lessons import Samples, Teacher
from .shots import Shot

_ROUNDS = 400
_HALVES = 2  # boosted side by side from other random draws, and averaged
_PERSON, _NOBODY = 0.6, 0.42
_JITTERS = (0.03, 0.07, 0.18)


class CloseUps(NamedTuple):
    samples: Samples
    offsets: np.ndarray
    """(positives, 4): from each positive's window to its person."""


def collect_close_ups(runs: list[list[Shot]], plan: WindowPlan, coarse: Stage, crew: Crew) -> CloseUps:
    def collect(number: int) -> list[CloseUps]:
        sweep, rng = Sweep(plan, coarse, crew.settings.features), crew.rng("close-ups", number)
        return [_close_ups(shot, sweep, crew.settings.features, rng) for shot in runs[number]]

    samples, offsets = zip(
        *(part for run in crew.map(collect, range(len(runs))) for part in run), strict=True
    )
    return CloseUps(Samples.join(list(samples)), np.concatenate(offsets))


def train_fine(data: CloseUps, crew: Crew) -> tuple[Stage, np.ndarray]:
    """The stage, and its loss after each round."""
    teacher, samples, losses = Teacher(crew.settings), data.samples, []
    boosting = teacher.adapted(Boosting(crew.amount(_ROUNDS), "tree", 5, 0.4, 200, 4000))
    trusted = np.flatnonzero(samples.trusted)[::16]

    def note(scores: np.ndarray, _: np.ndarray) -> None:
        losses.append(np.logaddexp(0, np.where(samples.positive[trusted], -1, 1) * scores[trusted]).mean())
        crew.advance(len(losses) / boosting.rounds)

    halves = [
        crew.pool.submit(
            teacher.classifier, samples, FINE, boosting, crew.rng("fine", n), None if n else note
        )
        for n in range(_HALVES)
    ]
    people = samples.features[samples.positive]
    regression = crew.pool.submit(teacher.regression, people, data.offsets, FINE)
    classifier = Ensemble.mean([half.result() for half in halves])
    return Stage(
        classifier.with_cascade(people[::5], loss=0.002, margin=1.5), *regression.result()
    ), np.array(losses)


def _close_ups(shot: Shot, sweep: Sweep, kind: str, rng: np.random.Generator) -> CloseUps:
    """The sweep's proposals in a shot, and boxes near its people and beside them; half are mirrored."""
    pyramid, people = Pyramid.of(shot.planes), shot.boxes[shot.visibility >= LEAST_VISIBLE]
    perspective = sweep.plan.perspective
    sweep.forget()
    sweep.update(pyramid)
    jittered = [_jittered(people, perspective, spread, rng) for spread in _JITTERS]
    boxes = np.concatenate([proposals(sweep)[1], *jittered])
    found = match(boxes, shot.boxes, shot.visibility, perspective)
    clear = np.flatnonzero((found.overlap > _PERSON) | (found.any_overlap < _NOBODY))
    stance, positive = perspective.stance_of(boxes[clear]), found.overlap[clear] > _PERSON
    grids, mirrored = FINE.grids(stance), rng.random(len(clear)) < 0.5
    grids[mirrored, :2] += grids[mirrored, 2:4] * FINE.columns * CELL
    grids[mirrored, 2:4] *= -1
    offsets = stance.take(np.flatnonzero(positive)).offsets_to(shot.boxes[found.person[clear[positive]]])
    offsets[mirrored[positive], 0] *= -1
    return CloseUps(
        Samples.of(close_ups(pyramid, grids, kind), positive, shot.is_drawn(stance.usual_boxes())), offsets
    )


def _jittered(
    boxes: np.ndarray, perspective: Perspective, spread: float, rng: np.random.Generator
) -> np.ndarray:
    stance = perspective.stance_of(boxes)
    noise = rng.normal(0, spread, (len(boxes), 3))[:, [0, 1, 2, 2]] * (0.7, 0.8, 1, 1)
    return stance.boxes_at(stance.offsets_to(boxes) + noise)
