"""Self-contained HTML reports, and CSV files that a spreadsheet can open safely."""

import base64
import csv
import io
from collections.abc import Iterable, Sequence
from html import escape
from itertools import chain
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Self, TextIO

import cv2
import numpy as np

from ..scenes.files import replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURE_DPI = 110

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2128; background: #fff;
       max-width: 64rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; }
h2 { margin-top: 2.2rem; border-bottom: 1px solid #d0d7de; }
.table { overflow-x: auto; }
table { border-collapse: collapse; margin: .8rem 0; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .8rem; border-bottom: 1px solid #d0d7de; text-align: left; }
figure { margin: 1rem 0; }
img { max-width: 100%; }
figcaption { color: #57606a; font-size: .9rem; }
.gallery { display: flex; flex-wrap: wrap; gap: .4rem; }
.gallery figure { margin: 0; width: min-content; }
.gallery img { max-width: none; display: block; }
.gallery figcaption { font-size: .7rem; line-height: 1.2; overflow-wrap: anywhere; }
"""
# The page may show its own pictures and style, and neither run nor fetch anything.
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


class Report:
    """One HTML page, built from the top down. All text is escaped and all pictures are embedded."""

    def __init__(self, title: str) -> None:
        self._title = escape(title)
        self._parts: list[str] = []

    def heading(self, text: str) -> Self:
        return self._add(f"<h2>{escape(text)}</h2>")

    def text(self, text: str) -> Self:
        return self._add(f"<p>{escape(text)}</p>")

    def bullets(self, items: Iterable[str]) -> Self:
        return self._add(f"<ul>{_cells('li', items)}</ul>")

    def table(self, header: Sequence[str] | None, rows: Iterable[Sequence[object]]) -> Self:
        """Floats show three decimals and None an empty cell; pass text for any other form."""
        head = f"<tr>{_cells('th', header)}</tr>" if header else ""
        body = "\n".join(f"<tr>{_cells('td', row)}</tr>" for row in rows)
        return self._add(f'<div class="table"><table>{head}\n{body}</table></div>')

    def image(self, image: np.ndarray, caption: str = "") -> Self:
        """Add a BGR or grey uint8 picture."""
        return self._add(_photograph(image, caption))

    def gallery(self, images: Iterable[np.ndarray], captions: Iterable[str] = ()) -> Self:
        """Add small BGR or grey uint8 pictures side by side."""
        texts = iter(captions)
        tiles = "\n".join(_photograph(image, next(texts, "")) for image in images)
        return self._add(f'<div class="gallery">{tiles}</div>')

    def figure(self, figure: "Figure", caption: str = "", save_as: Path | None = None) -> Self:
        """Add a plot, and also write it to the PNG file `save_as` if that is given."""
        png = io.BytesIO()
        figure.savefig(png, format="png", dpi=FIGURE_DPI)
        if save_as is not None:
            with replacing(save_as) as draft:
                draft.write_bytes(png.getvalue())
        return self._add(_picture(png.getvalue(), "png", caption))

    def html(self) -> str:
        return "\n".join(
            [
                '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">',
                '<meta name="viewport" content="width=device-width, initial-scale=1">',
                f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
                '<meta name="generator" content="Passerby">',
                f"<title>{self._title}</title><style>{_STYLE}</style></head>",
                f"<body><h1>{self._title}</h1>",
                *self._parts,
                "</body></html>\n",
            ]
        )

    def save(self, path: str | Path) -> None:
        with replacing(path) as draft:
            draft.write_text(self.html(), encoding="utf-8", errors="replace")

    def _add(self, part: str) -> Self:
        self._parts.append(part)
        return self


def spreadsheet_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def write_csv(path: str | Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a table atomically. Numbers stay numbers, and text stays text."""
    with replacing(path) as draft, draft.open("w", newline="", encoding="utf-8", errors="replace") as file:
        write_rows(file, header, rows)


def write_rows(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    for row in chain([header], rows):
        writer.writerow(spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row)


def text_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table for the terminal, with the cells of `Report.table` in aligned columns."""
    lines = [[_shown(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def _cells(tag: str, values: Iterable[object]) -> str:
    return "".join(f"<{tag}>{escape(_shown(value))}</{tag}>" for value in values)


def _shown(value: object) -> str:
    if value is None:
        return ""
    return f"{value:.3f}" if isinstance(value, Real) and not isinstance(value, Integral) else str(value)


def _photograph(image: np.ndarray, caption: str) -> str:
    _, jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 90])
    return _picture(jpeg.tobytes(), "jpeg", caption)


def _picture(data: bytes, kind: str, caption: str) -> str:
    source = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
    below = f"<figcaption>{escape(caption)}</figcaption>" if caption else ""
    return f'<figure><img src="{source}" alt="{escape(caption)}">{below}</figure>'
