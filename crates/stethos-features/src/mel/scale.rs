//! The Slaney mel scale: linear up to 1 kHz and logarithmic above.

const KNEE_HZ: f64 = 1000.0;
const KNEE_MEL: f64 = 15.0;
/// Above the knee, frequency grows by `STEP_RATIO` every `STEP_MELS`.
const STEP_RATIO: f64 = 6.4;
const STEP_MELS: f64 = 27.0;

/// The `bands + 2` frequencies that are evenly spaced in mel from 0 to `top_hz`.
pub(super) fn band_edges_hz(bands: usize, top_hz: f64) -> Vec<f64> {
    let spacing = hz_to_mel(top_hz) / (bands + 1) as f64;
    (0..bands + 2).map(|edge| mel_to_hz(edge as f64 * spacing)).collect()
}

fn hz_to_mel(hz: f64) -> f64 {
    if hz < KNEE_HZ { hz / KNEE_HZ * KNEE_MEL } else { KNEE_MEL + STEP_MELS * (hz / KNEE_HZ).log(STEP_RATIO) }
}

fn mel_to_hz(mel: f64) -> f64 {
    if mel < KNEE_MEL { mel / KNEE_MEL * KNEE_HZ } else { KNEE_HZ * STEP_RATIO.powf((mel - KNEE_MEL) / STEP_MELS) }
}
