"""A descriptor and a classifier fitted together, to be saved and applied to new images."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ....scenes.errors import InputError
from ....scenes.files import replacing
from ....scenes.footage.images import read_image
from ..arrays import read_arrays
from ..crops import class_files
from .describing import DESCRIPTORS, prepared
from .rules import CLASSIFIERS, Rule

FORMAT_VERSION = 1
_RULE_ARRAYS = ("anchors", "labels", "centre", "scale", "weights", "biases")


@dataclass(frozen=True, eq=False)
class ImageClassifier:
    descriptor: str
    classes: tuple[str, ...]
    book: np.ndarray
    rule: Rule

    def predict(self, images: Iterable[np.ndarray]) -> list[str]:
        """The class of each BGR uint8 image."""
        descriptor = DESCRIPTORS[self.descriptor]
        vectors = [descriptor.encode(descriptor.measure(prepared(image)), self.book) for image in images]
        return [self.classes[label] for label in self.rule.predict(np.array(vectors))] if vectors else []

    def predict_files(self, paths: Sequence[Path]) -> list[tuple[str, str]]:
        """The name and the class of each image, given by itself or by its folder."""
        files = [file for path in paths for file in (class_files(path) if path.is_dir() else [path])]
        return list(zip(map(str, files), self.predict(map(read_image, files)), strict=True))

    def save(self, path: str | Path) -> None:
        arrays = {name: getattr(self.rule, name) for name in _RULE_ARRAYS}
        arrays |= {"descriptor": self.descriptor, "classifier": self.rule.kind, "classes": self.classes}
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez_compressed(file, version=FORMAT_VERSION, book=self.book, **arrays)

    @classmethod
    def load(cls, path: str | Path) -> "ImageClassifier":
        arrays = read_arrays(path)
        try:
            if (version := int(arrays["version"])) <= FORMAT_VERSION:
                rule = Rule(str(arrays["classifier"]), *(arrays[name] for name in _RULE_ARRAYS))
                classes = tuple(map(str, arrays["classes"]))
                loaded = cls(str(arrays["descriptor"]), classes, arrays["book"], rule)
                if rule.kind not in CLASSIFIERS or not set(rule.labels.tolist()) <= set(range(len(classes))):
                    raise ValueError
                loaded.predict([np.zeros((16, 16, 3), np.uint8)])  # arrays that do not fit together fail here
                return loaded
        except (LookupError, TypeError, ValueError):
            raise InputError(f"{path}: is not a classifier of the descriptor study, or is damaged") from None
        raise InputError(f"{path}: is of format version {version}, newer than this Passerby reads")
