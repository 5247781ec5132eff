"""Training a camera's person detector, and running it.

What training needs (the generator, SciPy, scikit-learn) is imported only when it is asked for.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .detector import Detections, Detector
from .settings import TrainingSettings

if TYPE_CHECKING:
    from .boosting.estimator import NegativeBagMILBoost, RealAdaBoost
    from .training.train import TrainingRun, fit, train

_LATE: dict[str, str] = dict.fromkeys(("TrainingRun", "fit", "train"), ".training.train")
_LATE |= dict.fromkeys(("NegativeBagMILBoost", "RealAdaBoost"), ".boosting.estimator")

__all__ = [
    "Detections",
    "Detector",
    "NegativeBagMILBoost",
    "RealAdaBoost",
    "TrainingRun",
    "TrainingSettings",
    "fit",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in _LATE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LATE[name], __name__), name)
