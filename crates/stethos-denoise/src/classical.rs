//! The estimator without weights: the noise tracker of Gerkmann and Hendriks (2012), and Ephraim and
//! Malah's decision-directed rule.

use crate::Gain;
use crate::snr::{FLOOR, Snr};

/// The frames whose mean power is the first guess at the noise.
const START_FRAMES: usize = 5;
/// Those frames are rehearsed for this long, or every clip would open with a burst that a long recording lacks.
const WARM_UP_FRAMES: usize = 60;
/// The ratio that a present signal is assumed to have: 15 dB.
const PRESENT_SNR: f32 = 31.622_776;
const PRESENCE_SMOOTHING: f32 = 0.9;
/// A bin that seems to hold a signal for good would otherwise never update its noise.
const PRESENCE_CAP: f32 = 0.99;
const NOISE_SMOOTHING: f32 = 0.8;
const DECISION_WEIGHT: f32 = 0.98;
const MAX_POSTERIOR: f32 = 40.0;
/// −25 dB.
const MIN_PRIOR: f32 = 0.003_162_277_7;

#[derive(Debug)]
pub(crate) struct Classical {
    gain: Gain,
    bin_count: usize,
    /// The first frames' powers, until there are enough to start.
    waiting: Vec<f32>,
    bins: Vec<Bin>,
}

#[derive(Debug)]
struct Bin {
    noise: f32,
    mean_presence: f32,
    /// The power of the last frame's estimate of the signal.
    enhanced: Option<f32>,
}

impl Classical {
    pub(crate) fn new(gain: Gain, bin_count: usize) -> Self {
        Self { gain, bin_count, waiting: Vec::new(), bins: Vec::new() }
    }

    pub(crate) fn push(&mut self, powers: impl Iterator<Item = f32>, ends: bool, estimates: &mut Vec<Snr>) {
        self.waiting.extend(powers);
        let frames = (self.waiting.len() / self.bin_count).min(START_FRAMES);
        if self.bins.is_empty() && (frames == START_FRAMES || ends) {
            let mean =
                |bin| (0..frames).map(|frame| self.waiting[frame * self.bin_count + bin]).sum::<f32>() / frames as f32;
            self.bins.extend((0..self.bin_count).map(|bin| Bin {
                noise: mean(bin).max(FLOOR),
                mean_presence: 0.5,
                enhanced: None,
            }));
            for frame in self.waiting.chunks_exact(self.bin_count).take(frames).cycle().take(WARM_UP_FRAMES) {
                self.bins.iter_mut().zip(frame).for_each(|(bin, &power)| _ = bin.update(power, self.gain));
            }
        }
        if !self.bins.is_empty() {
            for frame in self.waiting.chunks_exact(self.bin_count) {
                estimates.extend(self.bins.iter_mut().zip(frame).map(|(bin, &power)| bin.update(power, self.gain)));
            }
            self.waiting.clear();
        }
        if ends {
            self.bins.clear();
        }
    }
}

impl Bin {
    fn update(&mut self, power: f32, gain: Gain) -> Snr {
        let evidence = (power / self.noise * (PRESENT_SNR / (1.0 + PRESENT_SNR))).min(60.0);
        let mut presence = 1.0 / (1.0 + (1.0 + PRESENT_SNR) * (-evidence).exp());
        self.mean_presence += (1.0 - PRESENCE_SMOOTHING) * (presence - self.mean_presence);
        if self.mean_presence > PRESENCE_CAP {
            presence = presence.min(PRESENCE_CAP);
        }
        self.noise = (self.noise + (1.0 - NOISE_SMOOTHING) * (1.0 - presence) * (power - self.noise)).max(FLOOR);

        let posterior = (power / self.noise).clamp(FLOOR, MAX_POSTERIOR);
        let last = self.enhanced.map_or(1.0, |enhanced| enhanced / self.noise);
        let prior = (DECISION_WEIGHT * last + (1.0 - DECISION_WEIGHT) * (posterior - 1.0).max(0.0)).max(MIN_PRIOR);
        let snr = Snr { prior: prior.min(FLOOR.recip()), posterior };
        self.enhanced = Some(gain.at(snr).powi(2) * power);
        snr
    }
}
