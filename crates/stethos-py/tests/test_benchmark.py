import logging
from dataclasses import replace

import pytest
from sklearn.metrics import roc_auc_score

import stethos
from stethos import Benchmark, Detector, Task


def test_a_run_has_the_figures_of_a_detector_fitted_by_hand(dataset, machine, tmp_path, caplog):
    caplog.set_level(logging.INFO, "stethos")
    results = Benchmark(dataset, tmp_path, "profile", sample_rate=4000).run()
    scores = Detector(sample_rate=4000).fit(machine / "train").score(machine / "test")
    labels = ["anomaly_" in file for file in stethos.find_files(machine / "test")]
    row = next(row for row in results.standings[0]["rows"] if row["machine"] == "fan")
    # At that rate the whine is out of hearing, so the ranking is not simply perfect.
    assert row["auc"]["mean"] == pytest.approx(roc_auc_score(labels, scores)) and row["auc"]["mean"] < 1
    assert str(results) == (tmp_path / "results.txt").read_text()
    assert results.tables["markdown"] == (tmp_path / "results.md").read_text()
    assert len(caplog.messages) == 2


def test_tasks_can_be_run_apart_and_recorded(dataset, tmp_path):
    benchmark = Benchmark(dataset, tmp_path / "results", seeds=range(2))
    first, *others = benchmark.tasks()
    assert first == Task("fan", "profile", 0) and len(others) == 3
    outcome = benchmark.run_task(first)
    assert not (tmp_path / "results").exists()
    with pytest.raises(ValueError, match="other settings"):
        replace(benchmark, bands=64).record(outcome)
    with pytest.raises(ValueError):
        benchmark.record("{}")
    benchmark.record(outcome)
    assert benchmark.pending() == others


def test_mistakes_show_before_any_work(dataset, tmp_path):
    with pytest.raises(FileNotFoundError):
        Benchmark(tmp_path / "none", tmp_path).run()
    with pytest.raises(ValueError, match="there is no method"):
        Benchmark(dataset, tmp_path, ["magic"]).run()
