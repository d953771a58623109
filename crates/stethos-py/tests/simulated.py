"""Seeded sound of a humming machine, whose fault is a whine."""

import wave

import numpy as np

RATE = 16_000
WHINE_HZ = 3_000


def hum(seed, seconds=2.0, *, faulty=False, pitch=120.0):
    random = np.random.default_rng(seed)
    time = np.arange(int(seconds * RATE)) / RATE
    sound = 0.02 * random.standard_normal(len(time))
    for harmonic in range(1, 5):
        sound += 0.1 / harmonic * np.sin(2 * np.pi * (pitch * harmonic * time + random.random()))
    if faulty:
        sound += 0.05 * np.sin(2 * np.pi * WHINE_HZ * time)
    # On the grid of 16-bit integers, so that a file holds the same values.
    return (np.round(sound * 32768) / 32768).astype(np.float32)


def hums(seeds, **settings):
    return np.stack([hum(seed, **settings) for seed in seeds])


def as_int16(sound):
    return np.round(sound * 32768).astype(np.int16)


def write_wav(path, sound):
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(as_int16(sound).tobytes())
    return path


def write_machine(folder, pitch=120.0):
    """A machine's folder as in DCASE 2020."""
    for seed in range(20):
        write_wav(folder / f"train/normal_id_00_{seed:08}.wav", hum(seed, pitch=pitch))
    for seed in range(100, 105):
        write_wav(folder / f"test/normal_id_00_{seed:08}.wav", hum(seed, pitch=pitch))
        write_wav(folder / f"test/anomaly_id_00_{seed:08}.wav", hum(seed + 100, faulty=True, pitch=pitch))
    return folder
