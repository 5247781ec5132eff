import csv
import shutil

import numpy as np
import pytest
from passerby.cli import app
from passerby.scenes import InputError, InputWarning
from passerby.workflows.studies import CropSet, read_crops, read_features, study_noise
from passerby.workflows.studies.curves import Det
from passerby.workflows.studies.noise.mixing import mixes, sample_sizes
from passerby.workflows.studies.runs import Estimate
from typer.testing import CliRunner


def clouds():
    y = np.arange(1200) < 560
    X = np.random.default_rng(0).normal(size=(1200, 12)) + 1.5 * y[:, None]
    return {"X": X, "y": y, "groups": np.arange(1200) // 4}


def test_the_equal_error_rate_of_two_gaussians():
    rng = np.random.default_rng(0)
    det = Det.of(rng.normal(2, 1, 50_000), rng.normal(0, 1, 50_000))
    assert det.equal_error_rate == pytest.approx(0.1587, abs=0.004)
    assert det.miss_rate_at(0.0228) == pytest.approx(0.5, abs=0.02)
    assert Det.of(np.zeros(3), np.zeros(5)).equal_error_rate == 0.5


def test_an_interval_by_hand():
    assert Estimate.of([1, 2, 3]) == pytest.approx((2, 4.303 / 3**0.5), abs=1e-3)


def test_positives_strays_and_test_share_no_source():
    data = CropSet.from_features(**clouds())
    assert not {*data.people.sources, *data.negatives.sources} & {
        *data.test_people.sources,
        *data.test_negatives.sources,
    }
    for mix, strays in zip(mixes(data, 202, 400, [0, 0.3], seed=1), (0, 120), strict=True):
        assert (len(mix.positives), len(mix.strays), len(mix.negatives)) == (202, strays, 400 - strays)
        assert not set(data.people.sources[mix.positives]) & set(data.people.sources[mix.strays])
    with pytest.raises(InputError, match="needs 360 stray people, but only 216"):
        mixes(data, 202, 400, [0.9], seed=1)
    with pytest.raises(InputError, match="has 420"):
        sample_sizes(data, 500, None)


def test_the_sweep_on_own_features_lists_the_mislabelled(tmp_path):
    arrays = clouds()
    arrays["y"][:40] = False
    np.savez(tmp_path / "own.npz", **arrays)
    study = study_noise(
        read_features(tmp_path / "own.npz"), tmp_path / "out", noise=[0.25], seeds=[0], rounds=40
    )
    rows = {row["method"]: row for row in study.rows}
    assert {"noisy-or-milboost", "linear-svm", "nb-minus-random-2", "nb-gradient-source-2"} < set(rows)
    assert rows["nb-milboost"]["eer"] < rows["real-adaboost"]["eer"]
    assert rows["nb-milboost"]["suspect_precision"] > 0.7
    suspects = csv.DictReader((tmp_path / "out/suspects.csv").read_text().splitlines())
    found = np.array([int(row["name"].removeprefix("row ")) for row in suspects])
    assert 20 < len(found) < 45 and found[:20].max() < 40


def test_the_papers_comparison_on_crops(tmp_path, stripes):
    for name, upright in [("People", True), ("background", False)]:
        stripes(tmp_path / "crops" / name, upright, [f"{name}{n}{c}.png" for n in range(12) for c in "ab"])
    out = tmp_path / "out"
    options = ["--preset", "paper", "--noise", "0,10%", "--seeds", "2", "--rounds", "10", "--out", str(out)]
    CliRunner().invoke(
        app, ["study", "noise", "--crops", str(tmp_path / "crops"), *options], catch_exceptions=False
    )
    rows = list(csv.reader((out / "results.csv").read_text().splitlines()))
    assert rows[0][:4] == ["method", "noise", "seed", "eer"]
    methods = ("real-adaboost", "nb-milboost")
    assert [row[:3] for row in rows[1:]] == [[m, n, s] for m in methods for n in ("0.0", "0.1") for s in "01"]
    assert "Departures from the paper" in (out / "report.html").read_text()


def test_what_the_test_holds_is_not_learnt_from(tmp_path, stripes):
    for kind in ("people", "background"):
        stripes(tmp_path / "train" / kind, True, [f"{kind}{n}a.png" for n in range(5)] + ["1.png"])
        stripes(tmp_path / "test" / kind, True, [f"{kind}{n}b.png" for n in range(4, 8)] + ["1.png"])
    shutil.copy(tmp_path / "test/people/1.png", tmp_path / "train/people/copy.png")
    with pytest.warns(InputWarning, match="left out"):
        data = read_crops(tmp_path)
    assert [name.split("/")[-1] for name in data.people.names] == [
        "1.png",
        *(f"people{n}a.png" for n in range(4)),
    ]


def test_bad_crops_are_named(tmp_path, stripes):
    stripes(tmp_path / "people", True, ["1.png"])
    with pytest.raises(InputError, match="a folder named background"):
        read_crops(tmp_path)
    (tmp_path / "background").mkdir()
    with pytest.raises(InputError, match="background: is an empty class"):
        read_crops(tmp_path)
    (tmp_path / "background/torn.png").write_bytes(b"torn")
    with pytest.raises(InputError, match=r"torn\.png: is damaged"):
        read_crops(tmp_path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"y": np.ones(1200)}, "both classes"),
        ({"y": np.ones(5)}, "must be"),
        ({"X": np.full((1200, 2), np.nan)}, "finite"),
        ({"X": np.array([{}])}, "plain arrays"),
        ({"X_test": np.ones((2, 3)), "y_test": [0, 1]}, "different numbers"),
    ],
)
def test_bad_features_are_named(tmp_path, change, cause):
    np.savez(tmp_path / "own.npz", **clouds() | change)
    with pytest.raises(InputError, match=cause):
        read_features(tmp_path / "own.npz")
