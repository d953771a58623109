//! The gains, the estimators and the stream, through the public interface.
#![cfg(test)]

use approx::assert_abs_diff_eq;
use stethos_audio::{Audio, NoiseBank, mean_power};
use stethos_denoise::{Denoiser, Gain, Snr, si_sdr};
use stethos_sim::{Factory, Kind, Machine, factory_noise};

const RATE: u32 = 16_000;

#[test]
fn gains_match_scipy() {
    let cases = [
        (0.1, 1.1, 0.267354, 0.226178),
        (1.0, 2.0, 0.640960, 0.557967),
        (10.0, 11.0, 0.932128, 0.909093),
        (1.0, 5.0, 0.553607, 0.506268),
        (0.003, 0.01, 0.484687, 0.409804),
        (40.0, 41.0, 0.981727, 0.975610),
        (60.0, 61.0, 0.987714, 0.983607),
    ];
    for (prior, posterior, stsa, lsa) in cases {
        assert_abs_diff_eq!(Gain::MmseStsa.at(Snr { prior, posterior }), stsa, epsilon = 3e-6);
        assert_abs_diff_eq!(Gain::MmseLsa.at(Snr { prior, posterior }), lsa, epsilon = 3e-6);
    }
    let simple = [Gain::Wiener, Gain::SquareRootWiener, Gain::ConstrainedWiener, Gain::Binary];
    assert_abs_diff_eq!(
        simple.map(|gain| gain.at(Snr::from_prior(0.1)))[..],
        [0.090_909, 0.301_511, 0.240_253, 0.0][..],
        epsilon = 1e-6
    );
    assert_eq!(Gain::Binary.at(Snr::from_prior(1.01)), 1.0);
}

#[test]
fn with_no_noise_the_output_is_the_input() {
    let samples = &factory_noise(Factory::A, 1.0, 0)[..15_001];
    let output = Denoiser::from_estimate(&vec![1e12; 59 * 257]).apply(samples, RATE).unwrap();
    assert_abs_diff_eq!(output[256..], samples[256..], epsilon = 1e-5);
    assert!(Denoiser::from_estimate(&vec![1e12; 58 * 257]).apply(samples, RATE).is_err());
}

#[test]
fn deep_mmse_divides_the_power_by_one_plus_xi() {
    let (constant, priors) = (vec![1.0; 2560], [vec![3.0; 5 * 257], vec![0.0; 5 * 257]].concat());
    let track = |smoothing| Denoiser::from_estimate(&priors).track_noise(&constant, RATE, smoothing).unwrap();
    // numpy.hamming(512).sum() ** 2
    let power = 76_187.04;
    assert_abs_diff_eq!(track(0.0)[4][0], power / 4.0, epsilon = 0.1);
    assert_abs_diff_eq!(track(0.8)[5][0], 0.8 * power / 4.0 + 0.2 * power, epsilon = 0.1);
}

#[test]
fn the_classical_estimator_takes_eighteen_decibels_off_white_noise() {
    let step = |state: &u32| Some(state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
    let noise: Vec<f32> =
        std::iter::successors(Some(1), step).take(160_000).map(|state| state as f32 / 4.3e9 - 0.5).collect();
    let output = Denoiser::classical().apply(&noise, RATE).unwrap();
    // A NumPy version of the same published steps gives −18.2 dB.
    assert_abs_diff_eq!(
        10.0 * (mean_power(&output[16_000..]) / mean_power(&noise[16_000..])).log10(),
        -18.2,
        epsilon = 0.5
    );
}

#[test]
fn si_sdr_matches_numpy() {
    assert_abs_diff_eq!(si_sdr(&[2.5, 0.0, 2.0, 8.0], &[3.0, -0.5, 2.0, 7.0]), 18.403, epsilon = 1e-3);
}

fn check_streaming(denoiser: &Denoiser) {
    let sound = [vec![0.0; 3000], Machine::new(Kind::Intermittent, 0).record_in_factory(1.5, None, 0).samples].concat();
    for length in [0, 1, 300, 2900, sound.len()] {
        let whole = denoiser.apply(&sound[..length], RATE).unwrap();
        assert!(whole.len() == length && whole.iter().all(|sample| sample.is_finite()));
        let mut stream = denoiser.stream(RATE).unwrap();
        for piece in [97, 4096] {
            let mut output = Vec::new();
            sound[..length].chunks(piece).for_each(|piece| stream.push(piece, &mut output).unwrap());
            stream.finish(&mut output).unwrap();
            assert!(output == whole, "{length} samples in pieces of {piece}");
        }
    }
}

#[test]
fn a_classical_stream_equals_the_whole_clip_and_survives_silence() {
    Gain::NAMED.iter().for_each(|&(_, gain)| check_streaming(&Denoiser::classical().with_gain(gain)));
}

#[cfg(feature = "network")]
#[test]
fn a_small_network_learns_to_denoise() {
    use stethos_denoise::deep_xi::{DeepXi, Signal, Size, Training};

    assert_eq!(Size::default().architecture(257).unwrap().parameters(), 1_949_953);
    let machine = Machine::new(Kind::Intermittent, 0);
    let signals: Vec<_> = (0..16).filter_map(|seed| Signal::new(&machine.record(3.0, None, seed).samples)).collect();
    let bank = |seed| NoiseBank::new([("factory", factory_noise(Factory::A, 20.0, seed))]).unwrap();
    let clean = machine.record(5.0, None, 99).samples;
    let noisy = bank(1).mix(&clean, mean_power(&clean), 0.0, 0);
    for causal in [true, false] {
        let size = Size { blocks: 3, channels: 64, causal };
        let training = Training { size, epochs: 40, learning_rate: 3e-3, seed: 0 };
        let network = training.fit(&signals, &bank(0), RATE, |_| std::ops::ControlFlow::Continue(())).unwrap();
        let restored = DeepXi::from_parts(size, RATE, network.statistics(), &network.weights().unwrap()).unwrap();
        let denoiser = Denoiser::from(restored);
        let gain = si_sdr(&denoiser.apply(&noisy, RATE).unwrap(), &clean) - si_sdr(&noisy, &clean);
        assert!(gain > 3.0, "{gain} dB");
        check_streaming(&denoiser);
        assert!(denoiser.stream(48_000).unwrap_err().to_string().contains("trained at 16000 Hz"));
    }
}

#[test]
#[ignore = "needs STETHOS_DATA"]
fn reproduces_deep_xi_within_one_step() {
    let folder = std::path::Path::new(&std::env::var_os("STETHOS_DATA").expect("STETHOS_DATA")).join("golden/deep-xi");
    let read = |name| Audio::read(folder.join(name)).unwrap().channel(0).unwrap().to_vec();
    let bytes = std::fs::read(folder.join("xi_hat_153x257.f32le")).unwrap();
    let priors: Vec<f32> = bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect();
    let output = Denoiser::from_estimate(&priors).apply(&read("noisy.wav"), RATE).unwrap();
    assert_eq!(output.len(), 39_088);
    for (ours, theirs) in output.iter().zip(read("enhanced_mmse_lsa.wav")) {
        // Deep Xi truncates towards zero when it saves.
        assert_abs_diff_eq!((ours * 32_768.0).trunc(), theirs * 32_768.0, epsilon = 1.0);
    }
}
