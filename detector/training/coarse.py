"""Training the sliding window, with hard negatives mined from the shots."""

import numpy as np

from ..boosting import Boosting, Ensemble
from ..features import Pyramid
from ..scanning.plan import WindowPlan
from ..scanning.stage import Stage
from ..scanning.sweep import Atlas
from ..scanning.window import COARSE
from ..settings import TrainingSettings
from .labels import match
from .lessons import Samples, Teacher, some
from .shots import Shot

_PERSON, _NEAR, _NOBODY = 0.58, 0.48, 0.33  # overlaps: of a positive, of a box to regress, of a negative
_POSITIVES, _RANDOM_NEGATIVES, _HARD_NEGATIVES = 100, 40, 140  # from each shot
_HARD = -1.5


def train_coarse(
    shots: list[Shot],
    plan: WindowPlan,
    stages: tuple[int, ...],
    settings: TrainingSettings,
    rng: np.random.Generator,
) -> Stage:
    """`stages` are the rounds of each classifier in turn; each mines negatives for the next."""
    teacher = Teacher(settings)
    atlas, windows = Atlas(plan, settings.features), plan.windows.usual_boxes()
    pools, samples, near, offsets = [], [], [], []
    for shot in shots:
        atlas.update(Pyramid.of(shot.planes))
        found, drawn = match(windows, shot.boxes, shot.visibility, plan.perspective), shot.is_drawn(windows)
        nobody = found.any_overlap < _NOBODY
        pools.append((atlas.features.copy(), np.flatnonzero(nobody).astype(np.int32), drawn))
        negatives = [some(nobody & (drawn == kind), _RANDOM_NEGATIVES, rng) for kind in (False, True)]
        chosen = np.concatenate([some(found.overlap > _PERSON, _POSITIVES, rng), *negatives])
        samples.append(Samples.of(atlas.windows(chosen), ~nobody[chosen], drawn[chosen]))
        chosen = some(found.overlap > _NEAR, _POSITIVES, rng)
        near.append(atlas.windows(chosen))
        offsets.append(plan.windows.take(chosen).offsets_to(shot.boxes[found.person[chosen]]))

    def fit(rounds: int) -> Ensemble:
        joined = Samples.join(samples)
        classifier = teacher.classifier(
            joined, COARSE, teacher.adapted(Boosting(rounds, "tree", 3, 0.7, 300, 4000)), rng
        )
        return classifier.with_cascade(joined.features[joined.positive][::3], loss=0.01, margin=0.3)

    for rounds in stages[:-1]:
        classifier = fit(rounds).relocated(atlas.offsets)
        for atlas.features, nobody, drawn in pools:
            hard = nobody[
                some(classifier.score_at(atlas.features, atlas.origins[nobody]) > _HARD, _HARD_NEGATIVES, rng)
            ]
            samples.append(Samples.of(atlas.windows(hard), np.zeros(len(hard), bool), drawn[hard]))
    return Stage(fit(stages[-1]), *teacher.regression(np.concatenate(near), np.concatenate(offsets), COARSE))
