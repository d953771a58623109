//! What the methods with a network share.

use std::sync::Arc;

use stethos_nn::{Architecture, Example, Frozen, Network, Recipe, Trainer};

use crate::{Error, Excerpt, Result, Spectrogram, State, Training};

/// A trained network, ready to run and to save.
#[derive(Debug)]
pub struct Trained {
    pub(super) network: Network,
    pub(super) frozen: Frozen,
}

impl Trained {
    /// Trains by `recipe`, as far as the user has not changed it.
    pub(super) fn fit<'a>(
        architecture: Architecture,
        recipe: Recipe,
        training: &Training,
        count: usize,
        example: impl Fn(usize) -> Example<'a> + Sync,
    ) -> Result<Self> {
        let recipe = Recipe {
            epochs: training.epochs.unwrap_or(recipe.epochs),
            learning_rate: training.learning_rate.unwrap_or(recipe.learning_rate),
            ..recipe
        };
        let watch = |progress| training.listener.watch(progress);
        let network = Network::new(architecture, training.seed)?.on(training.device.for_networks());
        let trainer = Trainer::new(network, recipe)?.with_checkpoints(training.checkpoints.clone());
        Self::new(trainer.fit(count, training.seed, |_, index| Ok::<_, Error>(example(index)), watch)?)
    }

    pub(super) fn load(architecture: Architecture, state: &State) -> Result<Self> {
        let network = Network::from_values(architecture, state.f32s("weights")?).map_err(Error::damaged)?;
        Self::new(network.on(state.device().for_networks()))
    }

    pub(super) fn save(&self) -> Result<State> {
        Ok(State::default().with_f32s("weights", self.network.to_values()?))
    }

    fn new(network: Network) -> Result<Self> {
        Ok(Self { frozen: network.freeze()?, network })
    }
}

/// The first frame of each window of `frames` frames, `hop` apart.
pub(super) fn window_starts(log_mel: &Spectrogram, frames: usize, hop: usize) -> Vec<usize> {
    (0..(log_mel.frames() + 1).saturating_sub(frames)).step_by(hop).collect()
}

/// What `reduce` makes of the network's output for each window of the excerpt.
pub(super) fn map_all_windows<T: Clone + Send + 'static>(
    network: &Frozen,
    excerpt: &Excerpt,
    reduce: impl Fn(usize, &[f32]) -> T + Sync,
) -> Result<Vec<T>> {
    let starts = window_starts(excerpt.log_mel(), network.architecture().window().unwrap_or(1), 1);
    excerpt
        .per_window(network, &starts, |starts| Ok(network.map_windows(excerpt.log_mel().values(), starts, reduce)?))
}

/// The mean of rows of one length.
pub(super) fn mean_row(rows: &[Arc<[f32]>]) -> Vec<f32> {
    let mut mean = vec![0.0; rows.first().map_or(0, |row| row.len())];
    for row in rows {
        mean.iter_mut().zip(&**row).for_each(|(mean, value)| *mean += value / rows.len() as f32);
    }
    mean
}

/// Lists the windows of all clips as (clip, first frame). The frames stay where they are.
pub(super) fn list_windows(starts: impl Iterator<Item = Vec<usize>>) -> Vec<(usize, usize)> {
    starts.enumerate().flat_map(|(clip, starts)| starts.into_iter().map(move |start| (clip, start))).collect()
}

pub(super) fn mean<T: Copy + Into<f64>>(values: &[T]) -> f64 {
    values.iter().map(|&value| value.into()).sum::<f64>() / values.len() as f64
}
