import numpy as np
import pytest
from simulated import RATE, WHINE_HZ, as_int16, hum

from stethos import Detector, InputError, Monitor

STREAM = np.concatenate([hum(1000, 20), hum(1001, 30, faulty=True), hum(1002, 30)])


def test_a_fault_raises_one_alarm_that_clears(detector):
    monitor = Monitor(detector, RATE)
    alarm, clear = (event for event in monitor.push(STREAM) if event.event != "window")
    assert (alarm.event, clear.event) == ("alarm", "clear")
    assert 20 < alarm.time < 35 and clear.time > 50 and monitor.seconds == 80
    assert alarm.reason.low_hz <= WHINE_HZ <= alarm.reason.high_hz


def test_pieces_of_integers_give_the_same_events_and_the_scores_of_a_verdict(detector):
    monitor = Monitor(detector, RATE)
    events = [event for piece in np.array_split(as_int16(STREAM)[:, None], 999) for event in monitor.push(piece)]
    assert events == Monitor(detector, RATE).push(STREAM)
    scores = [event.score for event in events if event.event == "window"]
    assert scores == [window.score for window in detector.verdict(STREAM, RATE).windows][: len(scores)]


def test_breaks_in_the_sound_are_reported(stored_models):
    monitor = Monitor(Detector.load(stored_models / "per-section-denoised.stethos"), RATE, section="section_00")
    events = monitor.push(np.zeros(0)) + monitor.push(np.zeros(4 * RATE)) + monitor.gap() + monitor.source_lost()
    assert [event.event for event in events + monitor.finish()] == ["no_signal", "gap", "source_lost"]


@pytest.mark.parametrize("samples", [np.ones((100, 2)), np.array([np.nan]), np.array(0.5)])
def test_bad_samples_are_refused(detector, samples):
    with pytest.raises(InputError):
        Monitor(detector, RATE).push(samples)


@pytest.mark.parametrize("rate", [0, 8000, 2**32 - 1])
def test_a_rate_that_the_model_cannot_use_is_refused(detector, rate):
    with pytest.raises(InputError):
        Monitor(detector, rate)
