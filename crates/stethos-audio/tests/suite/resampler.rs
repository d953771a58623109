use approx::assert_abs_diff_eq;
use rand::RngExt;
use stethos_audio::Resampler;

use crate::{assert_fails, noise, rng, tone};

fn run(resampler: &mut Resampler, input: &[f32], piece_length: usize) -> Vec<f32> {
    let mut output = Vec::new();
    input.chunks(piece_length).try_for_each(|piece| resampler.push(piece, &mut output)).unwrap();
    resampler.finish(&mut output).unwrap();
    output
}

/// The middle of a three-second tone resampled to 16 kHz, clear of the ringing at its ends.
fn resampled_tone(hz: f64, from: u32) -> Vec<f32> {
    let input = tone(hz, from, 3 * from as usize);
    run(&mut Resampler::new(from, 16_000).unwrap(), &input, 1000)[16_000..32_000].to_vec()
}

#[test]
fn the_passband_keeps_level_and_phase() {
    for from in [8000, 22_050, 44_100, 44_101, 48_000, 192_000] {
        for hz in [50.0, 1000.0, 0.99 * f64::from(from.min(16_000)) / 2.0] {
            // 0.01 dB of the amplitude.
            assert_abs_diff_eq!(resampled_tone(hz, from)[..], tone(hz, 16_000, 16_000)[..], epsilon = 5.7e-4);
        }
    }
}

#[test]
fn aliases_are_90_db_down() {
    for (from, hz) in [(22_050, 8010.0), (44_100, 8010.0), (48_000, 9000.0), (192_000, 50_000.0)] {
        assert_abs_diff_eq!(resampled_tone(hz, from)[..], [0.0; 16_000], epsilon = 1.6e-5);
    }
}

#[test]
fn length_is_exact_and_pieces_do_not_matter() {
    let mut rng = rng(1);
    for (from, to) in [(44_100, 16_000), (8000, 16_000), (48_000, 16_000), (1234, 22_050), (16_000, 16_000)] {
        let mut resampler = Resampler::new(from, to).unwrap();
        for length in [0, 1, 2, 2048, 6144, 7056, rng.random_range(3..30_000)] {
            let input = noise(length, 2);
            let whole = run(&mut resampler, &input, usize::MAX);
            assert_eq!(whole.len(), (length as f64 * f64::from(to) / f64::from(from)).round() as usize);
            assert_eq!(whole, run(&mut resampler, &input, rng.random_range(1..5000)));
        }
    }
}

#[test]
fn an_hour_does_not_drift() {
    let second = tone(1000.0, 22_050, 22_050);
    let mut resampler = Resampler::new(22_050, 16_000).unwrap();
    let (mut output, mut dropped) = (Vec::new(), 0);
    for _ in 0..3600 {
        dropped += output.drain(..).len();
        resampler.push(&second, &mut output).unwrap();
    }
    assert_abs_diff_eq!(output[..1000], tone(1000.0, 16_000, 1016)[dropped % 16..][..1000], epsilon = 1e-4);
    resampler.finish(&mut output).unwrap();
    assert_eq!(dropped + output.len(), 3600 * 16_000);
}

#[test]
fn impossible_rates_are_refused() {
    assert_fails(Resampler::new(0, 16_000), "0 Hz");
    assert_fails(Resampler::new(16_000, u32::MAX), "4294967295 Hz");
}
