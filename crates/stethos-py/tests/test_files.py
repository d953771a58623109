import os
import pickle

import pytest
from simulated import RATE, hum, write_wav

import stethos
from stethos import Detector, Failure, StethosWarning


def test_fitting_a_data_set_leaves_out_its_test_clips(machine, detector):
    with pytest.warns(StethosWarning, match="left out 10 files") as caught:
        from_files = Detector().fit(machine)
    assert caught[0].filename == __file__
    assert from_files.calibrations == detector.calibrations


def test_a_folder_is_sorted_and_a_list_keeps_its_order(machine, detector):
    files = stethos.find_files(machine / "test")
    assert files == sorted(map(str, (machine / "test").iterdir()))
    assert detector.predict(machine / "test").tolist() == [True] * 5 + [False] * 5
    assert [verdict.file for verdict in detector.verdicts(files[::-1] * 2)] == files[::-1] * 2
    assert detector.score(files[5]) == detector.score(hum(100), RATE)


def test_a_name_need_not_be_unicode(detector, tmp_path):
    path = write_wav(tmp_path / os.fsdecode(b"\xff.wav"), hum(50))
    assert detector.verdict(tmp_path).file == str(path)


def test_bad_files_raise_in_score_and_keep_their_place_in_verdicts(machine, detector, tmp_path):
    good, missing, junk, empty = stethos.find_files(machine)[0], *(tmp_path / name for name in ("a", "b.wav", "c"))
    junk.write_text("no sound in here")
    empty.mkdir()
    for path, kind in [(missing, FileNotFoundError), (junk, ValueError), (empty, ValueError)]:
        with pytest.raises(kind, match=path.name) as raised:
            detector.score([good, path])
        assert isinstance(raised.value, stethos.StethosError)
    outcomes = detector.verdicts([missing, good, junk, empty])
    assert [isinstance(outcome, Failure) for outcome in outcomes] == [True, False, True, True]
    assert pickle.loads(pickle.dumps(outcomes)) == outcomes


def test_a_bad_clip_ends_a_fit_unless_it_may_be_skipped(machine, detector, tmp_path):
    clips = [machine / "train", tmp_path / "gone.wav"]
    with pytest.raises(FileNotFoundError):
        Detector().fit(clips)
    with pytest.warns(StethosWarning, match="skipped: .*gone.wav"):
        assert Detector().fit(clips, skip_unusable=True).threshold_ == detector.threshold_
    with pytest.raises(FileNotFoundError):
        Detector().fit(machine / "train").update(clips)


def test_notices_become_warnings(detector, healthy, tmp_path):
    with pytest.warns(StethosWarning, match="copies of others"):
        Detector().fit([healthy, healthy[0]], RATE)
    path = write_wav(tmp_path / "cut.wav", hum(50))
    path.write_bytes(path.read_bytes()[:-1000])
    with pytest.warns(StethosWarning, match="cut.wav"):
        assert detector.verdict(path).warnings


def test_a_file_that_the_log_lacks_fails_alone(machine, detector, tmp_path):
    logged, other = stethos.find_files(machine)[:2]
    (tmp_path / "log.csv").write_text(f"file,start,end\n{logged},0,2\n")
    first, second = detector.verdicts([logged, other], activity=tmp_path / "log.csv")
    assert first.anomalous and "no row for" in second.message
    with pytest.raises(FileNotFoundError):
        detector.score(logged, activity=tmp_path / "none.csv")


def test_model_files_that_are_missing_or_damaged_are_refused(detector, tmp_path):
    path = tmp_path / "model"
    with pytest.raises(FileNotFoundError):
        Detector.load(path)
    detector.save(path)
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(stethos.ModelFileError):
        Detector.load(path)
    with pytest.raises(OSError):
        detector.save(path / "below")
