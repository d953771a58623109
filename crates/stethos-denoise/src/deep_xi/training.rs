use std::ops::{ControlFlow, RangeInclusive};
use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use stethos_audio::{NoiseBank, mean_power};
use stethos_features::Stft;
use stethos_nn::{Checkpoints, Device, Example, Loss, Network, Progress, Recipe, Trainer};

use super::mapping::Moments;
use super::{DeepXi, Signal, Size};
use crate::analysis::stft;
use crate::snr::FLOOR;
use crate::{Error, Result};

/// Deep Xi's training, but shorter: its published weights took 200 epochs of far more sound, at a steady rate.
pub const RECIPE: Recipe = Recipe {
    epochs: 100,
    batch: 8,
    shard: 1,
    gradient_limit: 1.0,
    anneals: true,
    ..Recipe::new(Loss::BinaryCrossEntropy)
};

const SNRS_DB: RangeInclusive<i32> = -10..=20;
/// The mapping's statistics come from this many mixtures, or from eight of each signal if that is fewer.
const MAPPING_MIXTURES: usize = 1000;

/// How to train a network.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Training {
    /// The shape of the network.
    pub size: Size,
    /// Passes over the signals, each with new noise.
    pub epochs: usize,
    /// Adam's step size.
    pub learning_rate: f32,
    /// The source of all chance.
    pub seed: u64,
}

impl Default for Training {
    fn default() -> Self {
        Self { size: Size::default(), epochs: RECIPE.epochs, learning_rate: RECIPE.learning_rate, seed: 0 }
    }
}

/// What the network sees of a mixture, and the true SNR of each bin in dB.
struct Mixture {
    magnitudes: Vec<f32>,
    snrs_db: Vec<f32>,
}

impl Training {
    /// Learns from `signals` mixed on the fly with `noise`, at −10 to 20 dB.
    ///
    /// A step holds eight signals whole, so they should last about ten seconds at most.
    pub fn fit(
        &self,
        signals: &[Signal],
        noise: &NoiseBank,
        sample_rate: u32,
        watch: impl FnMut(Progress) -> ControlFlow<()> + Send,
    ) -> Result<DeepXi> {
        self.fit_on(Device::Cpu, None, signals, noise, sample_rate, watch)
    }

    /// Like [`Training::fit`], on any device, and able to go on after an interruption.
    pub fn fit_on(
        &self,
        device: Device,
        checkpoints: Option<Arc<dyn Checkpoints>>,
        signals: &[Signal],
        noise: &NoiseBank,
        sample_rate: u32,
        watch: impl FnMut(Progress) -> ControlFlow<()> + Send,
    ) -> Result<DeepXi> {
        if signals.is_empty() {
            return Err(Error::NoSignal);
        }
        let stft = stft(sample_rate)?;
        let bins = stft.settings().bins();
        let recipe = Recipe { epochs: self.epochs, learning_rate: self.learning_rate, ..RECIPE };
        let network = Network::new(self.size.architecture(bins)?, self.seed)?.on(device);
        let trainer = Trainer::new(network, recipe)?.with_checkpoints(checkpoints);
        let draw = |number: usize| {
            let mut random = ChaCha8Rng::seed_from_u64(self.seed);
            random.set_stream(!(number as u64));
            mix(&signals[number % signals.len()], noise, &stft, &mut random)
        };

        let mut moments = Moments::new(bins);
        let numbers: Vec<usize> = (0..MAPPING_MIXTURES.min(8 * signals.len())).collect();
        for chunk in numbers.chunks(RECIPE.batch) {
            let mixtures = chunk.par_iter().map(|&number| draw(number)).collect::<Result<Vec<_>>>()?;
            mixtures.iter().for_each(|mixture| moments.add(&mixture.snrs_db));
        }
        let mapping = moments.mapping();

        let example = |epoch: usize, index: usize| {
            let Mixture { magnitudes, mut snrs_db } = draw(epoch * signals.len() + index)?;
            mapping.map(&mut snrs_db);
            Ok::<_, Error>(Example::new(magnitudes, snrs_db))
        };
        let network = trainer.fit(signals.len(), self.seed, example, watch)?;
        DeepXi::new(self.size, sample_rate, mapping, network)
    }
}

fn mix(signal: &Signal, noise: &NoiseBank, stft: &Stft, random: &mut ChaCha8Rng) -> Result<Mixture> {
    let signal = signal.samples();
    let noise = noise.noise(signal.len(), mean_power(&signal), random.random_range(SNRS_DB).into(), random.random());
    let (signal, noise) = (stft.compute(&signal)?, stft.compute(&noise)?);
    let bins = || signal.iter().zip(&noise);
    let ratios =
        bins().map(|(signal, noise)| (signal.norm_sqr() / noise.norm_sqr().max(FLOOR)).clamp(FLOOR, FLOOR.recip()));
    Ok(Mixture {
        magnitudes: bins().map(|(signal, noise)| (signal + noise).norm_sqr().sqrt()).collect(),
        snrs_db: ratios.map(|ratio| ratio.ln() * (10.0 / std::f32::consts::LN_10)).collect(),
    })
}
