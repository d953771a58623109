//! The STFT against its definition, and its inverse against the input.
#![cfg(test)]

use std::f64::consts::TAU;

use approx::assert_abs_diff_eq;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stethos_features::{Error, Padding, Stft, StftSettings, Window};

fn random_case(seed: u64) -> (StftSettings, Vec<f32>) {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let fft_size = 2 * rng.random_range(2..20);
    let (window, padding) =
        [(Window::PeriodicHann, Padding::Reflect), (Window::SymmetricHamming, Padding::TrailingZeros)]
            [seed as usize % 2];
    let samples = (0..rng.random_range(fft_size / 2 + 1..300)).map(|_| rng.random_range(-1.0..1.0)).collect();
    (StftSettings { fft_size, hop: rng.random_range(1..=fft_size), window, padding }, samples)
}

/// Sample `n` of frame `frame`, padded and windowed.
fn windowed(settings: StftSettings, samples: &[f32], frame: usize, n: usize) -> f64 {
    let (size, index, last) = (settings.fft_size, frame * settings.hop + n, samples.len() - 1);
    if settings.padding == Padding::Reflect {
        let sample = samples[last - last.abs_diff(index.abs_diff(size / 2))];
        f64::from(sample) * (0.5 - 0.5 * (TAU * n as f64 / size as f64).cos())
    } else {
        let sample = samples.get(index).copied().unwrap_or(0.0);
        f64::from(sample) * (0.54 - 0.46 * (TAU * n as f64 / (size - 1) as f64).cos())
    }
}

#[test]
fn spectra_match_a_direct_dft() {
    for (settings, samples) in (0..200).map(random_case) {
        let spectra = Stft::new(settings).unwrap().compute(&samples).unwrap();
        assert_eq!(spectra.len(), settings.frame_count(samples.len()) * settings.bins());
        for (index, value) in spectra.iter().enumerate() {
            let (frame, bin) = (index / settings.bins(), index % settings.bins());
            let step = -TAU * bin as f64 / settings.fft_size as f64;
            let project = |wave: fn(f64) -> f64| -> f64 {
                (0..settings.fft_size).map(|n| windowed(settings, &samples, frame, n) * wave(step * n as f64)).sum()
            };
            assert_abs_diff_eq!(f64::from(value.re), project(f64::cos), epsilon = 1e-4);
            assert_abs_diff_eq!(f64::from(value.im), project(f64::sin), epsilon = 1e-4);
        }
    }
}

#[test]
fn the_inverse_gives_the_signal_back() {
    let deep_xi = (StftSettings::DEEP_XI, (0..39_088).map(|n| (n as f32).sin()).collect());
    for (settings, samples) in (0..200).map(random_case).chain([deep_xi]) {
        let settings = StftSettings { hop: settings.hop.min(settings.fft_size / 2), ..settings };
        let plan = Stft::new(settings).unwrap();
        let mut inverse = plan.inverse_stream().unwrap();
        let mut output = Vec::new();
        for spectrum in plan.compute(&samples).unwrap().chunks(settings.bins()) {
            inverse.push(spectrum, |piece| output.extend_from_slice(piece)).unwrap();
        }
        inverse.finish(|piece| output.extend_from_slice(piece));

        let (fade, lead) = (settings.fft_size - settings.hop, settings.leading_padding());
        assert_eq!(output.len(), settings.frame_count(samples.len()) * settings.hop + fade);
        for index in fade..(output.len() - fade).min(samples.len() + lead) {
            assert_abs_diff_eq!(output[index], samples[index - lead], epsilon = 1e-5);
        }
    }
}

#[test]
fn the_inverse_refuses_gaps_and_wrong_spectra() {
    let gaps = StftSettings { hop: 512, window: Window::PeriodicHann, ..StftSettings::DEEP_XI };
    assert!(matches!(Stft::new(gaps).unwrap().inverse_stream(), Err(Error::NotInvertible { hop: 512 })));
    let mut inverse = Stft::new(StftSettings::DEEP_XI).unwrap().inverse_stream().unwrap();
    assert!(matches!(inverse.push(&[], |_| {}), Err(Error::WrongBinCount { found: 0, expected: 257 })));
}
