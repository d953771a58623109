//! The simulated sounds behave as the machines that they stand for.

use std::f64::consts::TAU;

use approx::assert_abs_diff_eq;
use stethos_sim::{Factory, Fault, Kind, Machine, factory_noise, factory_noise_at};

const RATE: f64 = 16_000.0;

fn machines() -> impl Iterator<Item = Machine> {
    (0..3).flat_map(|unit| [Kind::Steady, Kind::Intermittent].map(|kind| Machine::new(kind, unit)))
}

fn level_db(samples: &[f32]) -> f64 {
    let energy: f64 = samples.iter().map(|&sample| f64::from(sample).powi(2)).sum();
    10.0 * (energy / samples.len() as f64).log10()
}

/// The power at one frequency, averaged over quarter-second Hann windows.
fn line_db(samples: &[f32], rate: f64, hz: f64) -> f64 {
    let length = (rate / 4.0) as usize;
    let basis: Vec<(f64, f64)> = (0..length)
        .map(|i| {
            let weight = (1.0 - (TAU * i as f64 / length as f64).cos()) / length as f64;
            let (sin, cos) = (TAU * hz * i as f64 / rate).sin_cos();
            (weight * sin, weight * cos)
        })
        .collect();
    let magnitudes = samples.chunks_exact(length).map(|window| {
        let terms = window.iter().map(|&sample| f64::from(sample)).zip(&basis);
        let (re, im) = terms.fold((0.0, 0.0), |(re, im), (x, (sin, cos))| (re + x * cos, im + x * sin));
        re.hypot(im) as f32
    });
    level_db(&magnitudes.collect::<Vec<_>>())
}

/// The strongest of `count` frequencies from `from` upwards.
fn peak_hz(samples: &[f32], from: f64, step: f64, count: u32) -> f64 {
    let lines = (0..count).map(|i| from + step * f64::from(i)).map(|hz| (line_db(samples, RATE, hz), hz));
    lines.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(f64::NAN, |(_, hz)| hz)
}

fn difference(a: &[f32], b: &[f32]) -> Vec<f32> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

fn fault_alone(machine: &Machine, fault: Fault) -> Vec<f32> {
    difference(&machine.record(4.0, Some(fault), 5).samples, &machine.record(4.0, None, 5).samples)
}

/// How often the fault's power pulses, as a multiple of the shaft's frequency.
fn pulse_order(machine: &Machine, fault: Fault) -> f64 {
    let power: Vec<f32> = fault_alone(machine, fault).iter().map(|sample| sample * sample).collect();
    peak_hz(&power, 0.5 * machine.shaft_hz(), 0.05 * machine.shaft_hz(), 90) / machine.shaft_hz()
}

#[test]
fn the_seed_and_the_unit_decide_the_samples() {
    let record = |unit, seed| Machine::new(Kind::Steady, unit).record_in_factory(0.5, Some(Fault::Rubbing), seed);
    assert!(record(0, 1) == record(0, 1) && record(0, 1) != record(0, 2) && record(0, 1) != record(1, 1));
    let noise = |factory, seed| factory_noise(factory, 0.5, seed);
    assert!(noise(Factory::A, 1) == noise(Factory::A, 1) && noise(Factory::A, 1) != noise(Factory::B, 1));
}

#[test]
fn each_unit_hums_at_its_own_shaft_speed() {
    let peaks = [0, 1, 2].map(|unit| {
        let machine = Machine::new(Kind::Steady, unit);
        let peak = peak_hz(&machine.record(2.0, None, 0).samples, 30.0, 0.25, 140);
        assert_abs_diff_eq!(peak, machine.shaft_hz(), epsilon = 1.0);
        peak
    });
    assert!(peaks[0] != peaks[1] && peaks[1] != peaks[2]);
}

#[test]
fn imbalance_raises_the_shaft_line_and_leaves_the_treble() {
    for machine in machines() {
        let [healthy, faulty] = [None, Some(Fault::Imbalance)].map(|fault| machine.record(4.0, fault, 3).samples);
        let rise = |hz| line_db(&faulty, RATE, hz) - line_db(&healthy, RATE, hz);
        assert!(rise(machine.shaft_hz()) > 1.5);
        assert_abs_diff_eq!(rise(4000.0), 0.0, epsilon = 0.05);
    }
}

#[test]
fn a_bearing_rings_between_shaft_orders_and_a_rub_comes_once_a_turn() {
    for machine in machines() {
        assert!((3.04..3.96).contains(&pulse_order(&machine, Fault::Bearing)));
        assert_abs_diff_eq!(pulse_order(&machine, Fault::Rubbing), 1.0, epsilon = 0.01);
        let ringing = peak_hz(&fault_alone(&machine, Fault::Bearing), 100.0, 100.0, 78);
        assert!((3500.0..6000.0).contains(&ringing), "{ringing} Hz");
    }
}

#[test]
fn faults_are_quieter_than_the_machine_on_average_and_scale_with_severity() {
    for fault in Fault::ALL {
        let margins = machines().map(|machine| {
            let subtle = level_db(&fault_alone(&machine, fault));
            let doubled = level_db(&fault_alone(&machine.clone().with_severity(2.0), fault));
            assert_abs_diff_eq!(doubled - subtle, 6.02, epsilon = 0.01);
            level_db(&machine.record(4.0, None, 5).samples) - subtle
        });
        let margin = margins.sum::<f64>() / machines().count() as f64;
        assert!(margin > 3.0, "{fault:?}: {margin} dB");
    }
}

#[test]
fn a_machine_sounds_in_its_active_spans_alone() {
    let index = |time: f64| (time * RATE) as usize;
    for seed in 0..24 {
        let fault = Fault::ALL.get(seed as usize % 4).copied();
        let clip = Machine::new(Kind::Intermittent, seed).record(10.0, fault, seed.into());
        assert!(clip.active.len() >= 3);
        for pair in clip.active.windows(2) {
            assert!(0.0 <= pair[0].0 && pair[0].1 < pair[1].0 && pair[1].1 <= 10.0);
            assert!(level_db(&clip.samples[index(pair[0].1)..index(pair[1].0)]) < -90.0);
        }
        let (start, end) = clip.active[1];
        assert_abs_diff_eq!(level_db(&clip.samples[index(start)..index(end)]), -30.5, epsilon = 4.0);
    }
    assert_eq!(Machine::new(Kind::Steady, 0).record(2.0, None, 0).active, [(0.0, 2.0)]);
}

#[test]
fn the_factory_meets_its_snr_without_clipping() {
    for (machine, (factory, snr)) in
        machines().zip([(Factory::A, 6.0), (Factory::B, -6.0), (Factory::B, 0.0)].into_iter().cycle())
    {
        let machine = machine.with_factory(factory, snr);
        let (mut clean, mut noisy) = (Vec::new(), Vec::new());
        for seed in 0..6 {
            clean.extend(machine.record(10.0, None, seed).samples);
            noisy.extend(machine.record_in_factory(10.0, None, seed).samples);
        }
        assert_abs_diff_eq!(level_db(&clean) - level_db(&difference(&noisy, &clean)), snr, epsilon = 1.5);
        assert!(noisy.iter().all(|sample| sample.abs() < 0.9));
    }
}

#[test]
fn factory_noise_hums_and_changes() {
    for (factory, hum_hz) in [(Factory::A, 100.0), (Factory::B, 120.0)] {
        let noise = factory_noise(factory, 20.0, 0);
        assert_abs_diff_eq!(peak_hz(&noise, 90.0, 2.0, 20), hum_hz, epsilon = 1.0);
        let mut levels: Vec<f64> = noise.chunks(4000).map(level_db).collect();
        levels.sort_by(f64::total_cmp);
        assert!(levels[levels.len() - 1] - levels[0] > 3.0);
    }
}

#[test]
fn another_sample_rate_records_the_same_clip() {
    for machine in machines() {
        let usual = machine.record(4.0, None, 7);
        let fine = machine.clone().with_sample_rate(48_000).record(4.0, None, 7);
        assert_eq!((fine.samples.len(), &fine.active), (192_000, &usual.active));
        assert_abs_diff_eq!(level_db(&fine.samples), level_db(&usual.samples), epsilon = 0.5);
        let hz = machine.shaft_hz();
        assert_abs_diff_eq!(line_db(&fine.samples, 48_000.0, hz), line_db(&usual.samples, RATE, hz), epsilon = 0.5);
    }
}

#[test]
fn odd_durations_and_rates_give_valid_clips() {
    let cases = [
        (0.0, 16_000, 0),
        (-1.0, 16_000, 0),
        (f64::NAN, 16_000, 0),
        (1.0, 0, 0),
        (9.0, 1, 9),
        (1.0, 1500, 1500),
        (1e-6, 4_000_000, 4),
    ];
    for (seconds, rate, length) in cases {
        assert_eq!(factory_noise_at(Factory::B, seconds, 0, rate).len(), length);
        for (machine, fault) in machines().zip(Fault::ALL.into_iter().cycle()) {
            let clip = machine.with_sample_rate(rate).record_in_factory(seconds, Some(fault), 0);
            assert_eq!(clip.samples.len(), length);
            assert!(clip.samples.iter().all(|sample| sample.abs() < 0.9));
            assert!(length > 0 || clip.active.is_empty());
        }
    }
}
