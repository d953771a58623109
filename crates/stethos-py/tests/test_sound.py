import pickle

import numpy as np
import pytest
from simulated import RATE, hum, write_wav

import stethos
from stethos import Denoiser


def test_the_log_mel_of_a_tone_is_that_of_librosa():
    log_mel = stethos.log_mel(0.5 * np.sin(2 * np.pi * 1000 * np.arange(160_000) / RATE), RATE)
    assert (log_mel.shape, log_mel.dtype) == ((313, 128), np.float32)
    assert log_mel[100, 41:44] == pytest.approx([25.11370, 28.03160, 18.26285], abs=1e-3)


def test_the_log_mel_follows_its_settings_for_files_too(tmp_path):
    path = write_wav(tmp_path / "clip.wav", hum(0))
    of_file, of_array = stethos.log_mel([path, hum(0)], RATE, resample_to=8000, bands=40)
    assert of_file.shape == (63, 40) and np.array_equal(of_file, of_array)


def test_the_classical_denoiser_keeps_a_burst_and_lowers_the_noise(tmp_path):
    time = np.arange(4 * RATE) / RATE
    burst = 0.3 * np.sin(2 * np.pi * 700 * time) * (abs(time - 3) < 0.15)
    noisy = burst + 0.03 * np.random.default_rng(0).standard_normal(len(time))
    denoised = stethos.denoise(noisy, RATE)
    assert denoised.shape == noisy.shape and np.std(denoised - burst) < np.std(noisy - burst) / 2
    assert stethos.denoise(write_wav(tmp_path / "noisy.wav", noisy)) == pytest.approx(denoised, abs=1e-3)


def test_a_trained_denoiser_is_loaded_and_pickled_with_its_gain(stored_models):
    path = stored_models / "deep-xi.denoiser"
    wiener = Denoiser(path, gain="wiener")
    expected = stethos.denoise(hum(0), RATE, wiener)
    assert np.array_equal(stethos.denoise(hum(0), RATE, pickle.loads(pickle.dumps(wiener))), expected)
    assert not np.array_equal(stethos.denoise(hum(0), RATE, path), expected)
    with pytest.raises(ValueError, match="choose from"):
        Denoiser(gain="loud")
