"""The folder that an evaluation or a study leaves: tables, plots, and a report that shows them."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..scenes.errors import InputError
from ..scenes.files import replacing
from .outputs import check_outputs
from .report import Report, write_csv

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_REPORT = "report.html"
_RECORD = ".passerby-files"  # the names written here before, which alone may be replaced


class ResultFolder:
    """Made before the work, so that a folder that cannot take the results is refused at once.

    `names` are the files that may be written besides the report, and `inputs` what the work reads.
    """

    def __init__(
        self, path: str | Path, title: str, names: Sequence[str], inputs: Iterable[Path] = ()
    ) -> None:
        self.path, self.report = Path(path), Report(title)
        self._names = {_REPORT, *names}
        inside = self.path.resolve()
        inputs = list(inputs)
        check_outputs((self.path / name for name in self._names), inputs)
        record = self.path / _RECORD
        self._earlier = set(record.read_text().split("\n")) if record.is_file() else set()
        for name in sorted(self._names - self._earlier):
            if (self.path / name).exists():
                raise InputError(
                    f"{self.path / name}: exists, and is not an earlier result; use another folder"
                )
        for source in map(Path.resolve, inputs):
            if inside.is_relative_to(source):
                raise InputError(
                    f"{self.path}: would mix results with the input {source}; use another folder"
                )
        self._written: set[str] = set()

    def file(self, name: str) -> Path:
        """The path of one of the folder's files, for the caller to write."""
        assert name in self._names, name
        self._written.add(name)
        self._record(self._earlier | self._written)
        return self.path / name

    def csv(self, name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        write_csv(self.file(name), header, rows)

    def plot(self, name: str, figure: "Figure", caption: str) -> None:
        """Write a plot as a picture, and show it in the report."""
        self.report.figure(figure, caption, save_as=self.file(name))

    def finish(self) -> Path:
        """Write the report, and remove this job's earlier results that it no longer shows."""
        self.report.save(self.file(_REPORT))
        stale = (self._earlier & self._names) - self._written
        for name in stale:
            (self.path / name).unlink(missing_ok=True)
        self._record((self._earlier | self._written) - stale)
        return self.path / _REPORT

    def _record(self, names: set[str]) -> None:
        with replacing(self.path / _RECORD) as draft:
            draft.write_text("\n".join(sorted(names)))


def new_plot(x_label: str, y_label: str, size: tuple[float, float] = (7.5, 4.8)) -> tuple["Figure", "Axes"]:
    from matplotlib.figure import Figure

    figure = Figure(size, layout="constrained")
    axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
    axes.grid(alpha=0.3)
    return figure, axes


def plot_text(text: str) -> str:
    """A user's text for a plot, where $ would start a formula and a leading _ hide a legend's line."""
    text = text.encode(errors="replace").decode()
    return ("..." + text[-57:] if len(text) > 60 else text).replace("$", r"\$").lstrip("_")
