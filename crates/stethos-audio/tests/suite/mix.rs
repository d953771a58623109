use approx::{assert_abs_diff_eq, assert_relative_eq};
use stethos_audio::{NoiseBank, mean_power};

use crate::{assert_fails, noise, tone};

#[test]
fn mean_power_pools_all_samples() {
    assert_abs_diff_eq!(mean_power(&tone(1000.0, 16_000, 1600)), 0.125, epsilon = 1e-7);
    assert_abs_diff_eq!(mean_power([vec![2.0], vec![0.0; 3]].iter().flatten()), 1.0, epsilon = 1e-12);
}

#[test]
fn only_the_noise_is_scaled_and_it_meets_the_ratio() {
    let mostly_silent = [vec![0.0; 5000], noise(10, 3), vec![0.0; 5000]].concat();
    let bank = NoiseBank::new([("long", noise(9000, 1)), ("short", noise(70, 2)), ("pause", mostly_silent)]).unwrap();
    let clip = tone(440.0, 16_000, 1000);
    for seed in 0..50 {
        let added = bank.noise(clip.len(), 0.02, -10.0, seed);
        assert_relative_eq!(mean_power(&added), 0.2, max_relative = 1e-6);
        let sum: Vec<f32> = clip.iter().zip(&added).map(|(a, b)| a + b).collect();
        assert_eq!(bank.mix(&clip, 0.02, -10.0, seed), sum);
    }
    assert_ne!(bank.noise(100, 1.0, 0.0, 1), bank.noise(100, 1.0, 0.0, 2));
}

#[test]
fn short_noise_is_looped() {
    let looped = NoiseBank::new([("short", noise(70, 1))]).unwrap().noise(300, 1.0, 0.0, 0);
    assert_eq!(looped[70..], looped[..230]);
}

#[test]
fn unusable_noise_is_named() {
    assert_fails(NoiseBank::new([("a", vec![1.0]), ("b", vec![0.0; 9])]), "b: the noise is silent");
    assert_fails(NoiseBank::new([("a", vec![f32::NAN])]), "a: the noise holds NaN");
    assert_fails(NoiseBank::new(Vec::<(&str, _)>::new()), "no noise");
}
