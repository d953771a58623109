//! Going on with a run that was interrupted.

use std::fmt::Debug;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytemuck::cast_slice;
use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_64_with_seed};

use super::trainer::engine;
use super::{Example, Recipe, Trainer};
use crate::{Network, Result};

/// Epochs so short that saving after each would cost more than one part in this many are passed over.
const SAVING_ONE_IN: u32 = 50;

/// All that a run has learned by the end of an epoch.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    /// The epochs that are done.
    pub epochs: usize,
    /// As [`Network::to_values`].
    pub weights: Vec<f32>,
    /// The optimiser's state.
    pub moments: Vec<f32>,
}

/// A place where snapshots outlive the process.
///
/// A run's number is a hash of its starting weights, recipe, seed and examples, so a run finds only
/// what it would have worked out itself. On the CPU, a resumed run ends with the same bits.
pub trait Checkpoints: Debug + Send + Sync {
    /// The run's latest snapshot, if there is one.
    fn load(&self, run: u64) -> Option<Snapshot>;

    /// Replaces the run's snapshot. A failure should not end the training.
    fn save(&self, run: u64, snapshot: Snapshot);
}

/// One run's use of its checkpoints.
pub(super) struct Keeper {
    checkpoints: Arc<dyn Checkpoints>,
    run: u64,
    next_save: Instant,
}

pub(super) fn digest(example: &Example) -> u64 {
    let input = xxh3_64(cast_slice(&example.input)) ^ u64::from(example.weight.to_bits());
    xxh3_64_with_seed(cast_slice(&example.target), input)
}

impl Keeper {
    /// `examples` holds the [`digest`] of each.
    pub(super) fn new(
        checkpoints: Arc<dyn Checkpoints>,
        trainer: &Trainer,
        seed: u64,
        examples: &[u64],
    ) -> Result<Self> {
        let mut hash = Xxh3::with_seed(seed);
        hash.update(format!("{:?}{:?}", trainer.recipe, trainer.network.architecture).as_bytes());
        hash.update(cast_slice(&trainer.network.to_values()?));
        hash.update(cast_slice(examples));
        Ok(Self { checkpoints, run: hash.digest(), next_save: Instant::now() })
    }

    /// Puts the trainer where the run had come to, and gives the epochs that are done.
    pub(super) fn resume(&self, trainer: &mut Trainer) -> Result<usize> {
        let Some(Snapshot { epochs, weights, moments }) = self.checkpoints.load(self.run) else { return Ok(0) };
        trainer.network =
            Network::from_values(trainer.network.architecture.clone(), &weights)?.on(trainer.network.device);
        trainer.engine = engine(&trainer.network, &moments)?;
        Ok(epochs)
    }

    /// Says that so many `epochs` are done.
    pub(super) fn keep(&mut self, trainer: &Trainer, epochs: usize) -> Result<()> {
        let (start, Recipe { epochs: all, .. }) = (Instant::now(), trainer.recipe);
        if start >= self.next_save || epochs == all {
            trainer.engine.write_weights(&trainer.network)?;
            let (weights, moments) = (trainer.network.to_values()?, trainer.engine.moments()?);
            self.checkpoints.save(self.run, Snapshot { epochs, weights, moments });
            self.next_save = start + Duration::saturating_mul(start.elapsed(), SAVING_ONE_IN);
        }
        Ok(())
    }
}
