"""`passerby evaluate`: score detections against labels."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from .options import parse_size
from .progress import say


def evaluate(
    labels: Annotated[Path, typer.Argument(help="MOTChallenge .txt, .csv, COCO .json or a YOLO folder.")],
    detections: Annotated[list[Path], typer.Argument(help="In any of those formats, or .jsonl.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write plots, a CSV and a report.")] = None,
    protocol: Annotated[
        Literal["coco", "caltech"],
        typer.Option(help="coco is as pycocotools; caltech gives all boxes one aspect ratio."),
    ] = "coco",
    iou: Annotated[float, typer.Option(help="The least overlap of a hit.")] = 0.5,
    min_score: Annotated[float | None, typer.Option(metavar="S", help="Drop lower scores.")] = None,
    max_detections: Annotated[
        int | None, typer.Option(metavar="N", help="Score each frame's best N only (coco: 100).")
    ] = None,
    category: Annotated[str | None, typer.Option(help="The people's class: a name or a number.")] = None,
    size: Annotated[str | None, typer.Option(metavar="WxH", help="The frames' size, if unstated.")] = None,
    frames: Annotated[
        int | None, typer.Option(metavar="N", help="Frames 1 to N are all labelled, the empty ones too.")
    ] = None,
    allow_missing: Annotated[
        bool, typer.Option("--allow-missing", help="Accept detections that lack labelled images.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")] = False,
) -> None:
    """Score detections against labels: AP, miss rate, precision and recall."""
    from ..detector import evaluation
    from ..workflows.evaluate import describe, evaluation_folder, summary, write_evaluation
    from ..workflows.report import text_table

    folder = out and evaluation_folder(out, [labels, *detections])
    truth = evaluation.read_labels(labels, category=category, size=parse_size(size), frame_count=frames)
    results = [
        evaluation.evaluate(
            truth,
            evaluation.read_detections(path, truth, category=category),
            protocol,
            iou=iou,
            min_score=min_score,
            max_detections=max_detections,
            allow_missing=allow_missing,
        )
        for path in detections
    ]
    say(description := describe(truth, protocol, iou))
    for result in results:
        for note in result.notes:
            say(f"{result.source}: {note}")
    if as_json:
        print(json.dumps([{"detections": result.source} | result.figures() for result in results], indent=2))
    else:
        print(text_table(*summary(results)))
    if folder:
        say(f"Report: {write_evaluation(folder, description, results)}")
