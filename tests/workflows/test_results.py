import csv
import json

import pytest
from passerby.cli import app
from passerby.scenes import InputError
from passerby.workflows.results import ResultFolder
from typer.testing import CliRunner


def test_earlier_results_are_replaced_and_stale_ones_removed(tmp_path):
    (tmp_path / "mine.csv").write_text("mine")
    for names in (["a.csv", "b.csv"], ["a.csv"]):
        folder = ResultFolder(tmp_path, "t", ["a.csv", "b.csv"])
        for name in names:
            folder.csv(name, ["n"], [[len(names)]])
        folder.finish()
    assert sorted(file.name for file in tmp_path.glob("[!.]*")) == ["a.csv", "mine.csv", "report.html"]
    assert (tmp_path / "a.csv").read_text().split() == ["n", "1"]


def test_other_files_and_inputs_are_safe(tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(InputError, match="not an earlier result"):
        ResultFolder(tmp_path, "t", ["results.csv"])
    with pytest.raises(InputError, match="mix results with the input"):
        ResultFolder(tmp_path / "out", "t", [], inputs=[tmp_path])
    with pytest.raises(InputError, match="cannot be written"):
        ResultFolder(tmp_path / "results.csv" / "out", "t", [])


def test_evaluate_sets_files_side_by_side(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"labels.txt": "1,1,5,5,20,50,1", "=$\\good$.txt": "1,-1,5,5,20,50,0.5", "none.txt": ""}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    run = CliRunner().invoke(app, ["evaluate", *files, "--out", "out", "--json"], catch_exceptions=False)
    assert [row["ap"] for row in json.loads(run.stdout)] == [1, 0]
    rows = list(csv.DictReader((tmp_path / "out/results.csv").read_text().splitlines()))
    assert [(row["detections"], row["ap"]) for row in rows] == [
        ("'=$\\good$.txt", "1.0"),
        ("none.txt", "0.0"),
    ]
    assert (tmp_path / "out/report.html").read_text().count("data:image/png") == 2
