//! Tests of the public API, in one program so that they link once.
#![cfg(test)]

mod activity;
mod aiff;
mod clock;
mod codecs;
mod mix;
mod recordings;
mod resampler;
mod wav;

use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tempfile::NamedTempFile;

fn saved(bytes: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

fn noise(length: usize, seed: u64) -> Vec<f32> {
    let mut rng = rng(seed);
    (0..length).map(|_| rng.random_range(-0.5..0.5)).collect()
}

/// A sine of amplitude 0.5.
fn tone(hz: f64, rate: u32, length: usize) -> Vec<f32> {
    (0..length).map(|n| (0.5 * (TAU * hz * n as f64 / f64::from(rate)).sin()) as f32).collect()
}

#[track_caller]
fn assert_fails<T>(result: stethos_audio::Result<T>, message: &str) {
    let error = result.err().unwrap_or_else(|| panic!("expected an error with {message:?}")).to_string();
    assert!(error.contains(message), "{error}");
}
