"""`passerby study`: experiments that leave a CSV file, plots and a report."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from .options import SceneOptions, with_scene
from .progress import progress_bar, say

if TYPE_CHECKING:
    from ..workflows.studies import Site
    from ..workflows.studies.runs import Study

app = typer.Typer(
    help="Run an experiment on your data, or on generated data if you give none.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


def _listed(help: str, metavar: str, *names: str) -> Any:
    return typer.Option(*names, metavar=f"{metavar},...", help=help, show_default=False)


Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")]
Test = Annotated[Path | None, typer.Option(metavar="CLIP", help="Another clip of FOOTAGE's camera.")]
Labels = Annotated[Path | None, typer.Option(metavar="FILE", help="The people in the --test clip.")]
Crops = Annotated[
    Path | None, typer.Option(metavar="DIR", help="people/ and background/, perhaps under train/ and test/.")
]
Seeds = Annotated[int, typer.Option(metavar="N", min=1, help="How many seeds to run.")]
Seed = Annotated[int, typer.Option(metavar="N", help="The first seed.")]
Rounds = Annotated[int, typer.Option(metavar="N", help="Rounds of boosting.")]
Threads = Annotated[int | None, typer.Option(metavar="N", help="By default, one a core.")]
Count = Annotated[int | None, typer.Option(metavar="N", help="How many to learn from.")]


@app.command()
@with_scene
def noise(
    source: SceneOptions,
    out: Out,
    crops: Crops = None,
    features: Annotated[Path | None, typer.Option(metavar="FILE", help="A .npz file of X and y.")] = None,
    test: Test = None,
    labels: Labels = None,
    preset: Annotated[
        Literal["default", "paper"], typer.Option(help="paper runs the paper's comparison alone.")
    ] = "default",
    noise: Annotated[list[str] | None, _listed("Shares of strays: 0,10%,15%,20%,30%.", "SHARE")] = None,
    bag_sizes: Annotated[list[str] | None, _listed("Fixed sizes to try: 2,4,10.", "N")] = None,
    baggings: Annotated[list[str] | None, _listed("How to form them: random,source.", "NAME")] = None,
    rules: Annotated[list[str] | None, _listed("Weight rules: gradient,plus,minus.", "NAME")] = None,
    positives: Count = None,
    negatives: Count = None,
    rounds: Rounds = 300,
    seeds: Seeds = 5,
    seed: Seed = 0,
    threads: Threads = None,
) -> None:
    """Compare learners as more and more of the negatives are people, and list the suspects in your data."""
    from ..workflows.studies import choices, study_noise

    given = _given(
        noise=_items(noise, _share),
        bag_sizes=_items(bag_sizes, int),
        baggings=_items(baggings, str),
        rules=_items(rules, str),
        positives=positives,
        negatives=negatives,
    )
    data = choices.noise_data(crops, features, _site(source, out, test, labels))
    _run(study_noise, data, out, seed, seeds, threads, preset=preset, rounds=rounds, **given)


@app.command()
@with_scene
def sources(
    source: SceneOptions,
    out: Out,
    test: Test = None,
    labels: Labels = None,
    crops: Crops = None,
    positives: Count = None,
    negatives: Count = None,
    rounds: Rounds = 300,
    seeds: Seeds = 3,
    seed: Seed = 0,
    threads: Threads = None,
) -> None:
    """Compare general, real and rendered training samples on a labelled scene, as the paper does."""
    from ..workflows.studies import choices, study_sources

    site, general = choices.sources_data(crops, _site(source, out, test, labels))
    given = _given(positives=positives, negatives=negatives)
    _run(study_sources, site, out, seed, seeds, threads, general=general, rounds=rounds, **given)


@app.command()
@with_scene
def descriptors(
    source: SceneOptions,
    out: Out,
    classes: Annotated[Path | None, typer.Option(metavar="DIR", help="A folder of images a class.")] = None,
    test: Test = None,
    labels: Labels = None,
    descriptors: Annotated[
        list[str] | None, _listed("Such as dglac,lbp,bag-of-keypoints,hog.", "NAME")
    ] = None,
    classifiers: Annotated[list[str] | None, _listed("nearest-neighbour,linear-svm,rbf-svm.", "NAME")] = None,
    folds: Annotated[int, typer.Option(metavar="N", help="2 gives random half splits.")] = 5,
    words: Annotated[int, typer.Option(metavar="N", help="The size of the keypoints' code book.")] = 300,
    seeds: Seeds = 5,
    seed: Seed = 0,
    threads: Threads = None,
) -> None:
    """Compare image descriptors on folders of classes, or from rendered to real people on a scene."""
    from ..workflows.studies import choices, study_descriptors

    task = choices.descriptors_data(classes, folds, _site(source, out, test, labels))
    given = _given(descriptors=_items(descriptors, str), classifiers=_items(classifiers, str))
    _run(study_descriptors, task, out, seed, seeds, threads, words=words, **given)


@app.command()
def classify(
    classifier: Annotated[Path, typer.Argument(help="The classifier.npz of a descriptor study.")],
    images: Annotated[list[Path], typer.Argument(help="Images, or folders of them.")],
) -> None:
    """Apply a descriptor study's classifier to new images, and print CSV."""
    import sys

    from ..workflows.report import write_rows
    from ..workflows.studies import ImageClassifier

    write_rows(sys.stdout, ["image", "class"], ImageClassifier.load(classifier).predict_files(images))


def _site(source: SceneOptions, out: Path, test: Path | None, labels: Path | None) -> "Site | None":
    from ..workflows.studies import Site

    if source == SceneOptions() and not test and not labels:
        return None
    if not source.footage:
        raise typer.BadParameter("a camera, --test and --labels need the scene's FOOTAGE")
    return Site.of(source.open(out), test, labels)


def _run(
    study: Callable[..., "Study"],
    data: object,
    out: Path,
    seed: int,
    seeds: int,
    threads: int | None,
    **more: Any,
) -> None:
    from ..workflows.report import text_table

    with progress_bar() as progress:
        done = study(data, out, seeds=range(seed, seed + seeds), threads=threads, progress=progress, **more)
    print(text_table(done.header, done.summary))
    say(f"Report: {done.report}")


def _given(**options: object) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _items(texts: list[str] | None, convert: Callable[[str], object]) -> list | None:
    """The items of an option that may be repeated, or list them with commas."""
    try:
        return [convert(item) for item in " ".join(texts).replace(",", " ").split()] if texts else None
    except ValueError:
        raise typer.BadParameter(f"{' '.join(texts or ())!r} is not a list of numbers") from None


def _share(text: str) -> float:
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)
