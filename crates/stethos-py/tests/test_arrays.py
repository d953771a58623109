import numpy as np
import pytest
from simulated import RATE, as_int16, hum, hums

import stethos
from stethos import Detector


def unaligned(sound):
    return np.frombuffer(b"\0" + sound.tobytes(), sound.dtype, offset=1)


def in_record(sound):
    records = np.zeros(len(sound), dtype=[("sample", "f4"), ("flag", "u1")])
    records["sample"] = sound
    return records["sample"]


SAME_SOUND = {
    "float64": lambda sound: sound.astype(np.float64),
    "longdouble": lambda sound: sound.astype(np.longdouble),
    "int16": as_int16,
    "int32": lambda sound: as_int16(sound).astype(np.int32) << 16,
    "uint16": lambda sound: (as_int16(sound).astype(np.int32) + 32768).astype(np.uint16),
    "big-endian float": lambda sound: sound.astype(">f4"),
    "big-endian int16": lambda sound: as_int16(sound).astype(">i2"),
    "strided": lambda sound: np.repeat(sound, 3)[::3],
    "backwards in memory": lambda sound: sound[::-1].copy()[::-1],
    "unaligned": unaligned,
    "field of a record": in_record,
    "column": lambda sound: sound[:, None],
    "first of two channels": lambda sound: np.stack([sound, hum(9)], axis=1),
    "Fortran channels": lambda sound: np.stack([sound, hum(9)]).T,
}


@pytest.mark.parametrize("convert", SAME_SOUND.values(), ids=SAME_SOUND)
def test_the_same_sound_has_the_same_score_in_any_form(detector, convert):
    assert detector.score(convert(hum(50)), RATE) == detector.score(hum(50), RATE)


@pytest.mark.parametrize(("dtype", "silence"), [(np.uint8, 128), (np.int8, 0)])
def test_bytes_are_centred_and_scaled(dtype, silence):
    steps = np.round(hum(50) * 128)
    assert np.array_equal(stethos.log_mel((steps + silence).astype(dtype), RATE), stethos.log_mel(steps / 128, RATE))


def test_a_batch_is_scored_in_order_whatever_its_layout(detector):
    batch = hums(range(50, 60))
    expected = [detector.score(clip, RATE) for clip in batch]
    stereo = np.stack([batch, batch[::-1]], axis=1)
    for clips, axes in [
        (batch, None),
        (np.asfortranarray(batch), None),
        (list(batch), None),
        (iter(batch), None),
        (batch.T, "samples,clips"),
        (stereo, "clips,channels,samples"),
    ]:
        assert detector.score(clips, RATE, axes=axes).tolist() == expected
    assert detector.score([], RATE).shape == (0,)


def test_the_chosen_channel_is_heard(detector, healthy):
    def second_of_two(sound):
        return np.stack([sound[..., ::-1] / 3, sound])

    second = Detector(channel=1).fit(second_of_two(healthy), RATE, axes="channels,clips,samples")
    assert second.score(second_of_two(hum(50)), RATE, axes="channels,samples") == detector.score(hum(50), RATE)


def test_log_mels_stand_in_for_sound(detector, healthy):
    log_mel = stethos.log_mel(hum(50), RATE)
    expected = detector.score(hum(50), RATE)
    assert detector.score(log_mel, axes="frames,bands") == expected
    assert detector.score(log_mel.T.astype(np.float64, order="C"), axes="bands,frames") == expected
    from_log_mels = Detector().fit(np.stack(stethos.log_mel(healthy, RATE)), axes="clips,frames,bands")
    assert from_log_mels.threshold_ == detector.threshold_


@pytest.mark.parametrize(
    ("array", "arguments", "message"),
    [
        (hum(0), {"sample_rate": None}, "pass sample_rate"),
        (hum(0), {"sample_rate": 8000}, "recorded at 8000 Hz"),
        (hum(0), {"sample_rate": 0}, "sample rate of 0"),
        (hum(0), {"sample_rate": 16000.5}, "whole number"),
        (hums([0, 1]), {}, "ambiguous"),
        (np.ones((313, 128)), {}, "ambiguous"),
        (np.ones((2, 2, RATE)), {}, "ambiguous"),
        (np.array(1.0), {}, "ambiguous"),
        (hum(0), {"axes": "clips,samples"}, "does not have the axes"),
        (hum(0), {"axes": "time"}, "must name samples"),
        (np.arange(RATE, dtype=np.int64), {}, "no known full scale"),
        (hum(0).astype(complex), {}, "no known full scale"),
        (np.ones((63, 128), np.int16), {"axes": "frames,bands"}, "floats"),
        (np.ones((63, 64)), {"axes": "frames,bands"}, "bands"),
        (np.ones((63, 0)), {"axes": "frames,bands"}, "bands"),
        (np.ones((RATE, 0)), {}, "0 channels"),
        (np.zeros(0), {}, "no samples"),
        (np.zeros(RATE), {}, "silence"),
        (np.full(RATE, np.nan), {}, "finite"),
        (np.broadcast_to(0.1, 1 << 40), {}, "too long"),
        (hum(0, 0.05), {}, "too short"),
        (hum(0), {"activity": [(1.0, 0.5)]}, "before its start"),
        (hum(0), {"activity": [0.0, 1.0]}, r"\(start, end\)"),
        (hum(0), {"activity": "log.csv"}, "names files"),
        (hum(0), {"section": ["a", "b"]}, "2 entries for 1 clips"),
    ],
)
def test_a_bad_array_is_explained(detector, array, arguments, message):
    with pytest.raises(stethos.InputError, match=message):
        detector.score(array, **{"sample_rate": RATE} | arguments)


def test_a_whole_rate_may_be_a_float(detector):
    assert detector.score(hum(50), 16e3) == detector.score(hum(50), RATE)


def test_wrong_kinds_of_argument_are_type_errors(detector):
    with pytest.raises(TypeError, match="path or a NumPy array"):
        detector.score([0.1, 0.2], RATE)
    with pytest.raises(TypeError, match="sections"):
        detector.score(hum(0), RATE, sections="a")
