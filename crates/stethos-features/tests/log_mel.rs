//! The log-mel against librosa's values, and its stream against the whole clip.
#![cfg(test)]

use std::f64::consts::TAU;
use std::path::PathBuf;

use approx::assert_abs_diff_eq;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stethos_features::{Error, FLOOR_DB, LogMel, MelSettings, Spectrogram};

const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<LogMel>();
};

fn default_plan() -> LogMel {
    LogMel::new(MelSettings::default()).unwrap()
}

// Values from librosa 0.11 with `pad_mode="reflect"`.
#[test]
fn a_tone_matches_librosa() {
    let tone: Vec<f32> = (0..160_000).map(|n| (0.5 * (TAU * f64::from(n) / 16.0).sin()) as f32).collect();
    let plan = default_plan();
    let spectrogram = plan.compute(&tone).unwrap();
    assert_eq!((spectrogram.frames(), spectrogram.bands()), (313, 128));
    assert_abs_diff_eq!(spectrogram.frame(100)[41..44], [25.1137, 28.0316, 18.26285], epsilon = 1e-4);
    assert_abs_diff_eq!(spectrogram.frame(0)[42], 22.75848, epsilon = 1e-4);

    let edges = [1, 64, 128, 129].map(|edge| plan.band_edges_hz()[edge]);
    assert_abs_diff_eq!(edges[..], [23.3827599, 1668.6674819, 7809.3946175, 8000.0], epsilon = 1e-6);
}

#[test]
#[ignore = "needs STETHOS_DATA"]
fn recordings_match_their_published_features() {
    let folder =
        PathBuf::from(std::env::var_os("STETHOS_DATA").expect("STETHOS_DATA is not set")).join("golden/logmel");
    for name in ["normal_id_01_00000000", "normal_id_02_00000002"] {
        // 16-bit mono after a header of 44 bytes.
        let wav = std::fs::read(folder.join(format!("{name}.wav"))).unwrap();
        let samples: Vec<f32> =
            wav[44..].as_chunks().0.iter().map(|&pair| f32::from(i16::from_le_bytes(pair)) / 32768.0).collect();
        let published = Spectrogram::read_npy(folder.join(format!("{name}.frames-50-249.npy"))).unwrap();
        let computed = default_plan().compute(&samples).unwrap().slice(50..250);
        assert_abs_diff_eq!(computed.values(), published.values(), epsilon = 1e-3);
    }
}

#[test]
fn a_reused_stream_gives_the_bits_of_the_whole_clip() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let plan = default_plan();
    let mut stream = plan.stream();
    for round in 0..40 {
        let samples: Vec<f32> = (0..rng.random_range(513..12_000)).map(|_| rng.random_range(-1.0..1.0)).collect();
        if round % 2 == 1 {
            stream.push(&samples, |_| {}).unwrap();
            stream.reset();
        }
        let mut streamed = Vec::new();
        for piece in samples.chunks(rng.random_range(1..3000)) {
            stream.push(piece, |frame| streamed.extend_from_slice(frame)).unwrap();
            assert!(matches!(stream.push(&[0.0, f32::NAN], |_| {}), Err(Error::NonFiniteSample)));
        }
        stream.finish(|frame| streamed.extend_from_slice(frame)).unwrap();
        assert_eq!(streamed, plan.compute(&samples).unwrap().values());
    }
}

#[test]
fn extreme_clips_give_finite_levels_or_an_error() {
    let plan = default_plan();
    assert_eq!(plan.compute(&[0.0; 513]).unwrap().values(), [FLOOR_DB; 256]);
    assert!(matches!(plan.compute(&[0.0; 512]), Err(Error::TooShort { samples: 512, needed: 513 })));
    assert!(matches!(plan.compute(&[]), Err(Error::TooShort { samples: 0, .. })));
    assert!(matches!(plan.compute(&[f32::INFINITY; 600]), Err(Error::NonFiniteSample)));

    let widest = LogMel::new(MelSettings { sample_rate: 1000, fft_size: 1 << 16, hop: 1 << 16, bands: 1024 }).unwrap();
    let loud = widest.compute(&[f32::MAX, f32::MAX, f32::MIN].repeat(30_000)).unwrap();
    assert!(loud.values().iter().all(|level| (FLOOR_DB..380.0).contains(level)));
}

#[test]
fn every_rate_has_usable_settings() {
    assert_eq!(MelSettings::for_rate(16_000), MelSettings::default());
    for rate in (1000..48_000).step_by(331).chain([44_100, 96_000, 192_000, 768_000]) {
        let settings = LogMel::new(MelSettings::for_rate(rate)).unwrap().settings();
        assert_abs_diff_eq!(settings.frame_seconds(), 0.032, epsilon = 0.007);
        assert!(rate < 8000 || settings.bands == 128);
    }
}

#[test]
fn bad_settings_are_named() {
    let good = MelSettings::default();
    for (settings, message) in [
        (MelSettings::for_rate(0), "sample rate is 0"),
        (MelSettings { fft_size: usize::MAX, ..good }, "FFT size"),
        (MelSettings { fft_size: 1023, ..good }, "must be even"),
        (MelSettings { hop: 0, ..good }, "hop is 0"),
        (MelSettings { hop: 1025, ..good }, "hop is 1025"),
        (MelSettings { bands: 0, ..good }, "bands is 0"),
        (MelSettings { bands: 1000, ..good }, "band 0 covers no FFT bin"),
    ] {
        let error = LogMel::new(settings).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
