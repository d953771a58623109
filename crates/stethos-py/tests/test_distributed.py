import os
import shutil
import signal
import warnings

import psutil
import pytest
from distributed import Client, LocalCluster, WorkerPlugin

import stethos
from stethos import Benchmark, Failure, Task, distributed


class KillMidway(WorkerPlugin):
    """The first worker to start a second task of the work dies by SIGKILL, and leaves its process id."""

    name = "kill-midway"

    def __init__(self, note):
        self.note, self.started = note, 0

    def transition(self, key, start, finish, **details):
        self.started += finish == "executing" and key.startswith("stethos-")
        if self.started == 2:
            try:
                with open(self.note, "x") as note:
                    note.write(str(os.getpid()))
            except FileExistsError:
                return
            os.kill(os.getpid(), signal.SIGKILL)


@pytest.fixture(scope="module")
def cluster():
    settings = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **settings) as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    with Client(cluster) as client:
        client.wait_for_workers(2, timeout=60)
        yield client


@pytest.fixture
def doomed_client(client, tmp_path):
    """A client that must lose a worker while that worker has a task running."""
    note, processes = tmp_path / "killed", client.run(os.getpid).values()
    client.register_plugin(KillMidway(note))
    yield client
    killed = int(note.read_text())
    assert killed in processes and not psutil.pid_exists(killed)
    client.wait_for_workers(2, timeout=60)
    client.unregister_worker_plugin(KillMidway.name)


def test_an_archive_is_scored_as_in_one_process_despite_bad_files(client, detector, dataset, tmp_path):
    (tmp_path / "junk.wav").write_text("no sound in here")
    files = [dataset / "pump", tmp_path / "junk.wav", dataset / "fan", tmp_path / "gone.wav"]
    outcomes = distributed.score(client, detector, files, batch_size=7)
    assert outcomes == detector.verdicts(files)
    assert [index for index, outcome in enumerate(outcomes) if isinstance(outcome, Failure)] == [30, 61]
    assert isinstance(outcomes[-1].error, FileNotFoundError)
    assert distributed.score(client, detector, []) == []


def test_relative_paths_sections_and_logs_reach_the_workers(client, stored_models, monkeypatch):
    monkeypatch.chdir(stored_models)
    for model, about in [
        ("per-section-denoised.stethos", {"section": ["section_01", "section_00"]}),
        ("activity.stethos", {"activity": "activity.csv"}),
    ]:
        detector, files = stethos.Detector.load(model), ["section_00_8.flac", "section_01_8.flac"]
        expected = detector.verdicts(files, **about)
        assert not any(isinstance(outcome, Failure) for outcome in expected)
        assert distributed.score(client, detector, files, batch_size=1, **about) == expected


def test_scoring_survives_a_killed_worker(doomed_client, detector, dataset):
    assert distributed.score(doomed_client, detector, dataset, batch_size=4) == detector.verdicts(dataset)


def submissions(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.csv")}


def test_a_benchmark_survives_a_killed_worker(doomed_client, dataset, tmp_path):
    def benchmark(output):
        return Benchmark(dataset, tmp_path / output, ["profile", "autoencoder"], seeds=[0, 1], epochs=1)

    with warnings.catch_warnings(action="ignore", category=stethos.StethosWarning):
        expected = benchmark("alone").run()
    assert not expected.failures
    assert distributed.run_benchmark(doomed_client, benchmark("cluster")) == expected
    assert submissions(tmp_path / "cluster") == submissions(tmp_path / "alone") != {}


def test_a_failed_machine_is_reported_and_is_all_that_is_left_to_do(client, dataset, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    broken = next(shutil.copytree(dataset, tmp_path / "data").glob("pump/train/*"))
    broken.write_text("no sound in here")
    benchmark = Benchmark("data", "results")
    results = distributed.run_benchmark(client, benchmark)
    assert list(results.failures) == benchmark.pending() == [Task("pump", "profile", 0)]
    assert broken.name in str(results) and (tmp_path / "results/profile/anomaly_score_fan_id_00.csv").exists()
    broken.unlink()
    for _ in range(2):
        assert not distributed.run_benchmark(client, benchmark).failures
