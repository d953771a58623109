use std::f64::consts::PI;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

/// What a stream of random numbers is for. Separate streams keep a clip's speed, schedule and
/// healthy sound the same whatever the fault, and the first two whatever the sample rate.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Design,
    Motion,
    Healthy,
    Fault,
    Surroundings,
    Factory,
}

pub(crate) struct Random(ChaCha8Rng);

impl Random {
    pub(crate) fn new(purpose: Purpose, source: u64, seed: u64) -> Self {
        let mut key = [0; 32];
        for (bytes, word) in key.chunks_exact_mut(8).zip([purpose as u64, source, seed]) {
            bytes.copy_from_slice(&word.to_le_bytes());
        }
        Self(ChaCha8Rng::from_seed(key))
    }

    pub(crate) fn seed(&mut self) -> u64 {
        self.0.random()
    }

    /// A stream of its own, for a use whose number of draws depends on the sample rate.
    pub(crate) fn fork(&mut self) -> Self {
        Self(ChaCha8Rng::from_rng(&mut self.0))
    }

    pub(crate) fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.random::<f64>()
    }

    /// A log-normal factor around 1; a small `spread` is its relative deviation.
    pub(crate) fn factor(&mut self, spread: f64) -> f64 {
        (spread * self.0.sample::<f64, _>(StandardNormal)).exp()
    }

    /// White noise of variance 1. Uniform is cheap, and filtering makes it Gaussian.
    pub(crate) fn white(&mut self) -> f32 {
        (self.0.random::<f32>() - 0.5) * 12f32.sqrt()
    }

    /// A smooth factor around 1 for each of `length` samples, which takes a new value every `step` samples.
    pub(crate) fn drift(&mut self, spread: f64, step: f64, length: usize) -> Vec<f32> {
        let mut random = self.fork();
        let step = (step as usize).max(1);
        let mut factors = Vec::with_capacity(length);
        let mut from = random.factor(spread) as f32;
        while factors.len() < length {
            let to = random.factor(spread) as f32;
            let count = step.min(length - factors.len());
            factors.extend((0..count).map(|i| from + (to - from) * ease(i as f32 / step as f32)));
            from = to;
        }
        factors
    }

    pub(crate) fn angle(&mut self) -> f64 {
        self.between(-PI, PI)
    }
}

/// Rises smoothly from 0 to 1 as `progress` does, and is flat outside.
pub(crate) fn ease(progress: f32) -> f32 {
    let progress = progress.clamp(0.0, 1.0);
    progress * progress * (3.0 - 2.0 * progress)
}
