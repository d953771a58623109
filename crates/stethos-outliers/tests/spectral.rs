//! The Gaussian over levels, against NumPy.
#![cfg(test)]

use approx::{assert_abs_diff_eq, assert_relative_eq};
use stethos_outliers::{LevelGaussian, Probes, Residual};

const BANDS: usize = 40;

/// Levels from −50 to −30 dB, by a formula that NumPy can repeat.
fn level(seed: u64, index: usize) -> f32 {
    let i = 100_000 * seed + index as u64;
    ((i * i).wrapping_mul(2_654_435_761) % (1 << 32) % 1009) as f32 / 1009.0 * 20.0 - 50.0
}

/// Noise in each band, and a tilt that all bands share.
fn row(seed: u64, number: usize, tilt: f32) -> Vec<f32> {
    (0..BANDS).map(|band| level(seed, number * BANDS + band) / 4.0 + tilt * 3.0 * band as f32 / 39.0).collect()
}

fn gaussian() -> LevelGaussian {
    let rows: Vec<f32> = (0..30).flat_map(|number| row(1, number, level(2, number))).collect();
    LevelGaussian::from_parts(&LevelGaussian::fit(&rows, BANDS, &[], 0.0).unwrap().parts(), BANDS).unwrap()
}

#[test]
fn distances_match_numpy() {
    let (gaussian, row) = (gaussian(), row(3, 0, -40.0));
    let mut residual = Residual::default();
    gaussian.compare(&row, &mut residual);
    assert_relative_eq!(residual.contributions().sum::<f64>(), 31.918_845, max_relative = 1e-4);
    assert_relative_eq!(Probes::new(BANDS).energy(&residual), 139.825_832, max_relative = 1e-4);
    // The distance under the Gaussian of the first 30 bands alone.
    gaussian.leave_out(&mut residual, |band| band >= 30);
    assert_relative_eq!(residual.contributions().sum::<f64>(), 28.359_255, max_relative = 1e-4);
}

#[test]
fn a_raised_band_is_located_and_measured() {
    let gaussian = gaussian();
    let mut row: Vec<f32> = gaussian.parts()[..BANDS].iter().map(|&mean| mean as f32).collect();
    row[6] += 9.0;
    let mut residual = Residual::default();
    gaussian.compare(&row, &mut residual);
    let bump = Probes::new(BANDS).locator(&gaussian).unwrap().locate(&residual).unwrap();
    assert_eq!(bump.bands, 5..8);
    assert_abs_diff_eq!(bump.height(&residual), 9.0, epsilon = 0.01);
}
