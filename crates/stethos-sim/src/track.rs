//! The three sounds that everything is built from: tones, bands of noise and impacts.

use std::f64::consts::{PI, SQRT_2, TAU};
use std::sync::LazyLock;

use crate::random::Random;

/// 1 GiB of samples: 4.6 hours at 16 kHz.
const MAX_SAMPLES: usize = 1 << 28;
/// Sound above this share of the sample rate is left out, as an anti-aliasing filter would.
const PASSBAND: f64 = 0.47;
/// Enough for the interpolation error of a hundredth harmonic to stay 60 dB down.
const TABLE_LENGTH: usize = 4096;
/// An impact is cut off after this many time constants, 60 dB down.
const RING_DECAYS: f64 = 7.0;

static SINE: LazyLock<Vec<f32>> =
    LazyLock::new(|| (0..TABLE_LENGTH).map(|i| (TAU * i as f64 / TABLE_LENGTH as f64).sin() as f32).collect());

/// A resonance, with its width between the half-power points.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Band {
    pub(crate) centre_hz: f64,
    pub(crate) width_hz: f64,
}

impl Band {
    pub(crate) const fn new(centre_hz: f64, width_hz: f64) -> Self {
        Self { centre_hz, width_hz }
    }
}

/// A sinusoid that makes `order` cycles in each turn.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Harmonic {
    pub(crate) order: usize,
    pub(crate) rms: f64,
    pub(crate) phase: f64,
}

/// A recording under construction. Envelopes are functions of the sample index.
pub(crate) struct Track {
    pub(crate) samples: Vec<f32>,
    pub(crate) rate: f64,
}

impl Track {
    pub(crate) fn silent(seconds: f64, sample_rate: u32) -> Self {
        let rate = f64::from(sample_rate);
        let length = ((seconds * rate).round() as usize).min(MAX_SAMPLES);
        Self { samples: vec![0.0; length], rate: rate.max(1.0) }
    }

    pub(crate) fn len(&self) -> usize {
        self.samples.len()
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.len() as f64 / self.rate
    }

    fn passes(&self, hz: f64) -> bool {
        hz < PASSBAND * self.rate
    }

    /// Adds harmonics of something that turns about `hz` times a second and has made `turns` by each sample.
    /// One turn is tabulated, so a sample costs the same however many harmonics there are.
    pub(crate) fn add_tones(
        &mut self,
        harmonics: impl IntoIterator<Item = Harmonic>,
        hz: f64,
        turns: impl Fn(usize) -> f64,
        envelope: impl Fn(usize) -> f32,
    ) {
        let sine = &SINE[..TABLE_LENGTH];
        let mut table = [0.0; TABLE_LENGTH + 1];
        for Harmonic { order, rms, phase } in harmonics {
            if self.passes(order as f64 * hz) {
                let offset = (phase.rem_euclid(TAU) / TAU * TABLE_LENGTH as f64) as usize;
                for (i, value) in table.iter_mut().enumerate() {
                    *value += (SQRT_2 * rms) as f32 * sine[(i * order + offset) % TABLE_LENGTH];
                }
            }
        }
        for (i, sample) in self.samples.iter_mut().enumerate() {
            let position = turns(i) * TABLE_LENGTH as f64;
            let whole = position as i64;
            let (index, between) = (whole as usize % TABLE_LENGTH, (position - whole as f64) as f32);
            *sample += envelope(i) * (table[index] + between * (table[index + 1] - table[index]));
        }
    }

    /// Adds white noise through a two-pole band-pass, with the same spectral density at any sample rate.
    pub(crate) fn add_noise(&mut self, band: Band, rms: f64, random: &mut Random, envelope: impl Fn(usize) -> f32) {
        let mut random = random.fork();
        if !self.passes(band.centre_hz) {
            return;
        }
        let alpha = (PI * (band.width_hz / self.rate).min(PASSBAND)).tan();
        let gain = rms * (self.rate / (PI * band.width_hz)).sqrt() * alpha / (1.0 + alpha);
        let feedback = 2.0 * (TAU * band.centre_hz / self.rate).cos() / (1.0 + alpha);
        let damping = (1.0 - alpha) / (1.0 + alpha);
        let (mut last, mut before) = (0.0, 0.0);
        for (i, sample) in self.samples.iter_mut().enumerate() {
            let next = f64::from(random.white()) - damping * before + feedback * last;
            *sample += envelope(i) * (gain * (next - before)) as f32;
            (last, before) = (next, last);
        }
    }

    /// Adds the ringing of a resonance that is struck at `time` seconds.
    pub(crate) fn add_impact(&mut self, band: Band, peak: f64, time: f64) {
        if !self.passes(band.centre_hz) {
            return;
        }
        let decay = PI * band.width_hz / self.rate;
        let angle = TAU * band.centre_hz / self.rate;
        let (feedback, damping) = (2.0 * (-decay).exp() * angle.cos(), (-2.0 * decay).exp());
        let (mut last, mut before) = (peak * (-decay).exp() * angle.sin(), 0.0);
        let ringing = self.samples.iter_mut().skip((time * self.rate).ceil() as usize);
        for sample in ringing.take((RING_DECAYS / decay) as usize) {
            *sample += last as f32;
            (last, before) = (feedback * last - damping * before, last);
        }
    }
}
