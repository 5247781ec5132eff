"""Delimited text as people save it: any separator, decimal commas, empty rows, a title above the header."""

import csv
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .errors import InputError
from .files import read_text
from .limits import MAX_TABLE_BYTES

_SEPARATORS = ("\t", ";", "|", ",", " ")  # where two fit equally, the first wins
_SNIFFED_LINES = 60
_MAX_LINE = 100_000
_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:e[-+]?[0-9]+)?|[-+]?(?:nan|inf)", re.I)
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")


@dataclass(frozen=True, eq=False)
class Table:
    """Rows of mostly numbers. A column is asked for by its position from 0, or by its name in `header`.

    `header` holds the names as `column_name` spells them, and is empty if the file has none.
    `lines` (n,) is each row's line in the file, from 1, and `width` the number of columns.
    """

    path: Path
    header: tuple[str, ...]
    width: int
    lines: np.ndarray
    _rows: list[str]
    _separator: str

    def __len__(self) -> int:
        return len(self._rows)

    def numbers(self, columns: Sequence[int | str] | None = None, blank: float | None = None) -> np.ndarray:
        """(n, len(columns)) finite float64. An empty or NaN cell is an error, unless `blank` is given."""
        positions = [self._position(column) for column in (range(self.width) if columns is None else columns)]
        if not self._rows:
            return np.empty((0, len(positions)))
        values = self._load(self._rows, positions)
        if values is None and self._separator != "," and self._has_only_decimal_commas(positions):
            values = self._load([row.replace(",", ".") for row in self._rows], positions)
        return self._parse_by_cell(positions, blank) if values is None else values

    def texts(self, column: int | str) -> list[str]:
        """One column's cells, without the space around them."""
        position = self._position(column)
        return [cells[position].strip() if position < len(cells) else "" for cells in self._cells()]

    def _position(self, column: int | str) -> int:
        if isinstance(column, int):
            return column
        if (found := self.header.count(column)) != 1:
            problem = "more than one column" if found else "no column"
            raise InputError(
                f"{self.path}: has {problem} named {column} (found: {', '.join(self.header)[:200]})"
            )
        return self.header.index(column)

    def _cells(self) -> Iterator[list[str]]:
        return (_split(row, self._separator) for row in self._rows)

    def _load(self, rows: list[str], positions: list[int]) -> np.ndarray | None:
        """The fast way, for columns of nothing but plain numbers."""
        delimiter = None if self._separator == " " else self._separator
        try:
            values = np.loadtxt(
                rows, delimiter=delimiter, usecols=positions, comments=None, quotechar='"', ndmin=2
            )
        except ValueError:
            return None
        return values if len(values) == len(rows) and np.isfinite(values).all() else None

    def _has_only_decimal_commas(self, positions: list[int]) -> bool:
        """Whether the first rows show that a comma is the decimal mark, and use no other."""
        rows = (_split(row, self._separator) for row in self._rows[:_SNIFFED_LINES])
        cells = [row[position].strip() for row in rows for position in positions if position < len(row)]
        return not any("." in cell for cell in cells) and any(map(_has_decimal_comma, cells))

    def _parse_by_cell(self, positions: list[int], blank: float | None) -> np.ndarray:
        values = np.empty((len(self), len(positions)))
        doubtful, settled = None, False
        for row, cells in enumerate(self._cells()):
            for slot, position in enumerate(positions):
                cell = cells[position].strip() if position < len(cells) else ""
                value = parse_number(cell)
                if value is None or not math.isfinite(value):
                    if blank is None or cell.lower() not in ("", "nan"):
                        problem = f"{cell[:40]!r} is not a finite number" if cell else "a number is missing"
                        raise InputError(f"{self._place(row, position)}: {problem}")
                    value = blank
                elif "," in cell:
                    settled |= _has_decimal_comma(cell)
                    doubtful = doubtful or f"{self._place(row, position)}: {cell}"
                values[row, slot] = value
        if doubtful and not settled:
            raise InputError(
                f"{doubtful} may have a decimal comma or a thousands mark; write it without the comma"
            )
        return values

    def _place(self, row: int, position: int) -> str:
        column = self.header[position] if position < len(self.header) else f"column {position + 1}"
        return f"{self.path}, line {self.lines[row]}, {column}"


def parse_number(text: str) -> float | None:
    """The value of a number written with a decimal point or comma; None for any other text."""
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def column_name(text: str) -> str:
    """One spelling for "Head X", "head-x" and "HEAD_X (px)": "head_x"."""
    return re.sub(r"[\W_]+", "_", re.sub(r"\(.{0,20}\)|\[.{0,20}\]", "", text).casefold()).strip("_")


def read_table(path: str | Path, max_bytes: int = MAX_TABLE_BYTES) -> Table:
    """Read a table of two columns or more, which may have no rows. `#` starts a comment line."""
    path = Path(path)
    lines = read_text(path, max_bytes).split("\n")
    if max(map(len, lines)) > _MAX_LINE:
        raise InputError(f"{path}: has a line of over {_MAX_LINE:,} characters, so it is not a table")
    filled = [number for number, line in enumerate(lines) if line.strip(' \t,;|"\xa0\x1a')]
    top = [lines[number] for number in filled[:_SNIFFED_LINES]]
    separator = max(_SEPARATORS, key=lambda separator: _fit(top, separator))
    header, start = _header_and_start(top, separator)
    if start == len(top) > 3:
        raise InputError(f"{path}: has no rows of numbers near its start, so it is not a table")
    kept = [
        number
        for number in filled[start:]
        if not ("#" in lines[number] and _is_comment(lines[number], separator))
    ]
    rows = [lines[number].rstrip(separator + " ") for number in kept]
    widths = np.array([_width(row, separator) for row in rows], np.int64)
    width = len(header) or (int(widths[0]) if rows else 0)
    numbers = np.array(kept, np.int64) + 1
    if len(odd := np.flatnonzero(widths > width if header else widths != width)):
        model = "the header" if header else f"line {numbers[0]}"
        raise InputError(
            f"{path}, line {numbers[odd[0]]}: has {widths[odd[0]]} columns, but {model} has {width}"
        )
    return Table(path, header, width, numbers, rows, separator)


def _split(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return line.split(None if separator == " " else separator)
    line = line.strip() if separator == " " else line
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _width(row: str, separator: str) -> int:
    return len(_split(row, separator)) if separator == " " or '"' in row else row.count(separator) + 1


def _is_comment(line: str, separator: str) -> bool:
    """A line that starts with #, unless it is a row whose first cell does, such as a spreadsheet's #N/A."""
    line = line.lstrip()
    if not re.match(r"#\S", line):
        return line.startswith("#")
    first, *others = _split(line, separator)
    numbers = sum(parse_number(cell) is not None for cell in others)
    return parse_number(first[1:]) is not None or numbers <= len(others) / 2


def _has_decimal_comma(cell: str) -> bool:
    return "," in cell and not _THOUSANDS.fullmatch(cell)


def _share_of_numbers(line: str, separator: str) -> float:
    """The share of a line's cells that are numbers; 0 for a title, a header or a comment."""
    cells = [cell for cell in _split(line, separator) if cell.strip()]
    count = sum(parse_number(cell) is not None for cell in cells)
    return count / len(cells) if count >= max(2, len(cells) / 2) and not _is_comment(line, separator) else 0.0


def _fit(lines: list[str], separator: str) -> tuple[float, bool]:
    """How well a separator explains some lines: by the numbers it finds, else by being in the last at all."""
    return sum(_share_of_numbers(line, separator) for line in lines), separator in "".join(lines[-1:])


def _header_and_start(lines: list[str], separator: str) -> tuple[tuple[str, ...], int]:
    """The column names, if any, and the index of the first row. Titles and units are passed over."""
    full = [index for index, line in enumerate(lines) if _share_of_numbers(line, separator)]
    start = full[0] if full else len(lines)
    cells = [_split(line.lstrip("# ").rstrip(separator + " "), separator) for line in lines]
    width = int(np.bincount([len(cells[index]) for index in full]).argmax()) if full else 2
    # Split at spaces, any title would have enough words to pass for a header.
    spaced = separator == " " and full
    fitting = [n for n in range(start) if (len(cells[n]) == width if spaced else len(cells[n]) >= width)]
    if not fitting:
        return (), start
    enough = width if full else _MAX_LINE
    numeric = [any(parse_number(cell) is not None for cell in row) for row in cells]
    best = max(reversed(fitting), key=lambda index: (not numeric[index], min(len(set(cells[index])), enough)))
    # A row may have few numbers, such as that of a frame with nobody in it.
    for index in range(best + 1, start):
        sparse = len(cells[index]) < len(cells[best]) / 2 <= lines[index].count(separator)
        if sparse or numeric[index]:
            return tuple(map(column_name, cells[best])), index
    return tuple(map(column_name, cells[best])), start
