"""Threads, signals, forks and imports."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata

import numpy as np
import pytest
from simulated import RATE, hum

from stethos import Detector, Monitor


def assert_stops_on_ctrl_c(call):
    """The signal comes from a Python thread, which can run only if the call has released the GIL."""
    timer = threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT])
    # A shell starts background jobs with the signal ignored.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    start = time.monotonic()
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            call()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)
    assert time.monotonic() - start < 3


def test_ctrl_c_stops_a_fit_and_keeps_the_old_model(healthy):
    detector = Detector().fit(healthy, RATE)
    before = detector.score(hum(50), RATE)
    detector.method, detector.epochs = "autoencoder", 100_000
    assert_stops_on_ctrl_c(lambda: detector.fit(healthy, RATE))
    assert detector.score(hum(50), RATE) == before


def test_ctrl_c_stops_the_scoring_of_many_clips(detector):
    assert_stops_on_ctrl_c(lambda: detector.score(np.broadcast_to(hum(50, 30), (50_000, 30 * RATE)), RATE))


def test_ctrl_c_stops_within_one_long_recording(stored_models):
    detector = Detector.load(stored_models / "activity-gmm.stethos")
    long = np.tile(hum(50), 900)
    assert_stops_on_ctrl_c(lambda: detector.score(long, RATE))
    assert_stops_on_ctrl_c(lambda: Monitor(detector, RATE).push(long))


def test_threads_share_a_detector(detector, healthy):
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda _: detector.score(healthy, RATE).tolist(), range(8))
    assert list(results) == [detector.score(healthy, RATE).tolist()] * 8


def test_a_thread_for_each_call_scores_alike(detector, healthy):
    expected = detector.score(healthy[0], RATE)
    for _ in range(300):
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(detector.score, healthy[0], RATE).result() == expected


def fit_and_score(healthy):
    detectors = [Detector(method, epochs=1).fit(healthy, RATE) for method in ("profile", "autoencoder")]
    return [detector.score(hum(50, seconds), RATE) for detector in detectors for seconds in (2, 30, 90)]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_does_not_wait_for_the_threads_of_its_parent(healthy):
    expected = fit_and_score(healthy)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(fit_and_score, [healthy]).get(timeout=60) == expected


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_no_threads_are_started_beyond_the_pool_that_was_asked_for():
    script = """
import os, numpy, stethos
before = len(os.listdir("/proc/self/task"))
clips = numpy.random.default_rng(0).normal(0, 0.1, (20, 32000))
for method in ("profile", "autoencoder"):
    detector = stethos.Detector(method, epochs=1, threads=1).fit(clips, 16000)
    detector.score(clips[0], 16000), detector.score(clips.ravel(), 16000), detector.score(clips, 16000)
    stethos.Monitor(detector, 48000).push(clips.ravel())
stethos.log_mel(clips[0], 44100, threads=1)
assert len(os.listdir("/proc/self/task")) == before + 1
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_importing_needs_no_dask():
    script = "import sys, stethos; assert not {'dask', 'distributed'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_wheel_has_its_licences_and_types():
    files = {file.name: file for file in metadata.files("stethos")}
    assert {"py.typed", "_native.pyi"} <= set(files)
    assert "MIT License" in files["LICENSE"].read_text() and "Symphonia" in files["NOTICE"].read_text()
