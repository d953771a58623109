import copy
import csv
import pickle

import numpy as np
import pytest
from simulated import RATE, WHINE_HZ, hum, hums

import stethos
from stethos import Denoiser, Detector


def test_a_fault_is_flagged_and_explained(detector):
    assert detector.predict(hum(50), RATE) is False
    verdict = detector.verdict(hum(51, faulty=True), RATE)
    assert verdict.anomalous and verdict.score > verdict.threshold == detector.threshold_
    assert verdict.reason.low_hz <= WHINE_HZ <= verdict.reason.high_hz
    assert str(verdict.reason).startswith("steady +")


def test_a_long_clip_has_windows_that_show_when_the_fault_began(detector):
    verdict = detector.verdict(np.concatenate([hum(1000, 20), hum(1001, 20, faulty=True)]), RATE)
    assert verdict.windows[0].start == 0 and verdict.windows[-1].end == 40
    assert verdict.stretches == [(pytest.approx(20, abs=3), 40)]
    assert all(window.anomalous for window in verdict.windows if window.start > 20)
    assert np.mean([window.anomalous for window in verdict.windows if window.end < 20]) < 0.2


def test_models_that_rust_wrote_give_its_scores(stored_models):
    with open(stored_models / "scores.csv") as file:
        rows = list(csv.reader(file))[1:]
    assert rows
    for model, clip, score, threshold, anomalous, _ in rows:
        detector = Detector.load(stored_models / model)
        verdict = detector.verdict(stored_models / clip, activity=stored_models / "activity.csv")
        assert verdict.score == pytest.approx(float(score), rel=1e-4, abs=1e-4), model
        assert (verdict.threshold, verdict.anomalous) == (float(threshold), anomalous == "true")
        assert detector.method.split("+")[0] in stethos.methods()


def test_a_saved_model_keeps_its_settings_and_scores(healthy, tmp_path):
    settings = {"seed": 3, "false_alarm_rate": 0.2, "threshold": "gamma", "sample_rate": 8000, "bands": 40}
    settings["channel"] = "mean"
    fitted = Detector(**settings, denoiser="classical").fit(healthy, RATE)
    fitted.save(tmp_path / "model")
    loaded = Detector.load(tmp_path / "model")
    assert {name: getattr(loaded, name) for name in settings} == settings
    assert isinstance(loaded.denoiser, Denoiser) and loaded.window_seconds == pytest.approx(2, abs=0.04)
    assert loaded.verdict(hum(50), RATE) == fitted.verdict(hum(50), RATE)
    assert loaded.fit(healthy, RATE).calibrations == fitted.calibrations


def test_detectors_pickle_with_or_without_a_model(detector, stored_models):
    assert pickle.loads(pickle.dumps(detector)).score(hum(50), RATE) == detector.score(hum(50), RATE)
    assert pickle.loads(pickle.dumps(Detector("autoencoder", epochs=3))).epochs == 3
    denoised = Detector.load(stored_models / "per-section-denoised.stethos")
    assert repr(pickle.loads(pickle.dumps(denoised))) == repr(denoised)


def test_a_network_depends_on_the_seed_and_not_on_the_threads(healthy):
    def score(**settings):
        return Detector("autoencoder", epochs=1, **settings).fit(healthy, RATE).score(hum(50), RATE)

    assert score(threads=1) == score(threads=3) != score(seed=1)


def test_update_learns_a_new_condition_and_leaves_copies_alone(detector):
    faster = hums(range(30, 41), pitch=190.0)
    updated = copy.copy(detector).update(faster[1:], RATE)
    assert updated.score(faster[0], RATE) < detector.score(faster[0], RATE)
    assert (updated.calibrations[0].trained_on, detector.calibrations[0].trained_on) == (30, 20)


def test_each_section_can_have_its_own_model(healthy):
    clips = [healthy, hums(range(20), pitch=310.0)]
    detector = Detector(per_section=True).fit(clips, RATE, section=["slow"] * 20 + ["fast"] * 20)
    assert [calibration.section for calibration in detector.calibrations] == ["fast", "slow"]
    assert detector.predict([hum(50), hum(50)], RATE, section=["slow", "fast"]).tolist() == [False, True]
    with pytest.raises(ValueError, match="knows no section"):
        detector.score(hum(50), RATE, section="other")
    with pytest.raises(ValueError, match="several thresholds"):
        _ = detector.threshold_


def test_activity_keeps_a_fault_in_a_pause_out_of_the_score(healthy):
    detector = Detector().fit(healthy, RATE, activity=[[(0, 1.2)]] * len(healthy))
    clip = np.concatenate([hum(50, 1.4), hum(51, 0.6, faulty=True)])
    assert detector.predict([clip, clip], RATE, activity=[[(0, 1.2)], None]).tolist() == [False, True]
    assert detector.score(clip, RATE, activity=np.array([[0, 1.2]])) < detector.score(clip, RATE)


def test_an_activity_detector_gives_spans(stored_models):
    spans = Detector.load(stored_models / "activity.stethos").activity(stored_models / "section_00_8.flac")
    assert spans and all(0 <= start < end for start, end in spans)


def test_progress_ends_with_all_done(healthy):
    reports = []
    Detector().fit(healthy, RATE, progress=lambda *report: reports.append(report))
    stage, done, total = reports[-1]
    assert stage in ("reading", "calibrating") and 0 < done <= total


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "magic"}, "there is no method"),
        ({"false_alarm_rate": 2.0}, "false-alarm rate"),
        ({"threshold": "high"}, "calibrated"),
        ({"epochs": 0}, "epochs"),
        ({"seed": -1}, "seed must be a whole number"),
        ({"channel": -1}, "index from 0"),
        ({"channel": 1}, "no channel"),
        ({"threads": 0}, "threads"),
        ({"bands": 0}, "bands"),
        ({"sample_rate": 0}, "rate"),
        ({"method": "activity"}, "when the machine ran"),
    ],
)
def test_a_bad_setting_is_explained(healthy, settings, message):
    with pytest.raises(stethos.InputError, match=message):
        Detector(**settings).fit(healthy, RATE)


def test_scoring_needs_a_model():
    with pytest.raises(stethos.NotFittedError):
        Detector().score(hum(0), RATE)
