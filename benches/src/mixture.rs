use anyhow::Result;
use stethos::outliers::{Mixture, MixtureSettings};

use crate::{Work, noise, work};

const DIMENSION: usize = 32;
const TWENTY_ROUNDS: MixtureSettings = MixtureSettings { components: 5, seed: 0, max_rounds: 20, tolerance: 0.0 };

/// Five overlapping clusters.
fn rows(count: usize) -> Vec<f32> {
    let centres = noise(TWENTY_ROUNDS.components * DIMENSION, 0);
    noise(count * DIMENSION, 1)
        .iter()
        .zip(centres.iter().cycle())
        .map(|(spread, centre)| 2.0 * spread + centre)
        .collect()
}

pub(crate) fn fit() -> Result<Work> {
    let rows = rows(90_000);
    work(move || Ok(Mixture::fit(&rows, DIMENSION, TWENTY_ROUNDS)?))
}

/// As many rows as a ten-second clip has embeddings.
pub(crate) fn score() -> Result<Work> {
    let (mixture, rows) = (Mixture::fit(&rows(5000), DIMENSION, TWENTY_ROUNDS)?, rows(1545));
    work(move || Ok(mixture.negative_log_likelihoods(&rows)))
}
