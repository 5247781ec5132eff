"""A study's data, from whichever one kind the user gave; generated, if none."""

from pathlib import Path

from ...scenes import Camera, InputError
from .crops import CropSet, read_crops, read_features
from .descriptors.data import Task, read_classes, transfer_task
from .site import Site


def noise_data(crops: Path | None, features: Path | None, site: Site | None) -> CropSet:
    _at_most_one("--crops, --features and footage", crops, features, site)
    if crops:
        return read_crops(crops)
    return read_features(features) if features else (site or Site.generated(labelled_frames=0)).crop_set()


def sources_data(crops: Path | None, site: Site | None) -> tuple[Site, CropSet | None]:
    """The site, and the general samples. The generated ones are of another plaza, seen from eye level."""
    if site:
        site.require_labels()
    elif not crops:
        elsewhere = Site.generated(1, Camera.from_pose((768, 576), 1.7, 3, 60), labelled_frames=0)
        return Site.generated(), elsewhere.crop_set()
    general = read_crops(crops) if crops else None
    return site or Site.generated(), general


def descriptors_data(classes: Path | None, folds: int, site: Site | None) -> Task:
    _at_most_one("--classes and footage", classes, site)
    return read_classes(classes, folds) if classes else transfer_task(site or Site.generated())


def _at_most_one(names: str, *given: object) -> None:
    if sum(each is not None for each in given) > 1:
        raise InputError(f"give only one of {names}")
