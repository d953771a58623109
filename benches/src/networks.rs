use std::hint::black_box;

use anyhow::{Context, Result};
use stethos::denoise::deep_xi;
use stethos_models::{activity, autoencoder, mobilenet};
use stethos_nn::{Architecture, Example, Network, Recipe, Stream, Trainer};

use crate::{Work, noise, work};

/// The log-mel frames of ten seconds.
const FRAMES: usize = 313;
const SECTIONS: usize = 6;
const BINS: usize = 257;
/// The denoiser's frames of ten seconds.
const SPECTRA: usize = 625;

fn bands() -> usize {
    setting("STETHOS_BANDS", 128)
}

fn setting(variable: &str, usual: usize) -> usize {
    std::env::var(variable).ok().and_then(|value| value.parse().ok()).unwrap_or(usual)
}

pub(crate) fn autoencoder_step() -> Result<Work> {
    step(autoencoder::architecture(autoencoder::FRAMES, bands())?, autoencoder::RECIPE, autoencoder::FRAMES)
}

pub(crate) fn autoencoder_clip() -> Result<Work> {
    clip(autoencoder::architecture(autoencoder::FRAMES, bands())?)
}

pub(crate) fn activity_step() -> Result<Work> {
    step(activity::architecture(bands(), activity::EMBEDDING)?, activity::RECIPE, activity::FRAMES)
}

pub(crate) fn activity_clip() -> Result<Work> {
    clip(activity::architecture(bands(), activity::EMBEDDING)?)
}

pub(crate) fn mobilenet_step() -> Result<Work> {
    step(mobilenet::architecture(bands(), SECTIONS)?, mobilenet::RECIPE, mobilenet::FRAMES)
}

pub(crate) fn mobilenet_clip() -> Result<Work> {
    clip(mobilenet::architecture(bands(), SECTIONS)?)
}

pub(crate) fn deep_xi_step() -> Result<Work> {
    step(deep_xi::Size::default().architecture(BINS)?, deep_xi::RECIPE, SPECTRA)
}

pub(crate) fn deep_xi_clip() -> Result<Work> {
    sequence(deep_xi::Size::default().architecture(BINS)?)
}

/// The outputs for the frames of ten seconds.
pub(crate) fn sequence(architecture: Architecture) -> Result<Work> {
    let spectra = noise(SPECTRA * architecture.bands(), 0);
    let mut stream = Stream::new(Network::new(architecture, 0)?.freeze()?.into())?;
    work(move || {
        let mut output = Vec::with_capacity(spectra.len());
        stream.push(&spectra, &mut output)?;
        stream.finish(&mut output)?;
        Ok(output)
    })
}

/// Forward, backward and Adam, on the recipe's batch.
fn step(architecture: Architecture, recipe: Recipe, frames: usize) -> Result<Work> {
    let example = |seed| {
        Example::new(noise(frames * architecture.bands(), seed), noise(architecture.output_length(frames), !seed))
    };
    let batch: Vec<Example> = (0..setting("STETHOS_BATCH", recipe.batch) as u64).map(example).collect();
    let mut trainer = Trainer::new(Network::new(architecture, 0)?, recipe)?;
    work(move || Ok(trainer.step(&batch)?))
}

fn clip(architecture: Architecture) -> Result<Work> {
    windows(architecture, FRAMES, 1)
}

/// The output for the windows in so many frames, `hop` apart.
pub(crate) fn windows(architecture: Architecture, frames: usize, hop: usize) -> Result<Work> {
    let starts: Vec<usize> =
        (0..=frames - architecture.window().context("the network reads no windows")?).step_by(hop).collect();
    let bands = architecture.bands();
    let (frozen, frames) = (Network::new(architecture, 0)?.freeze()?, noise(frames * bands, 0));
    work(move || Ok(frozen.map_windows(&frames, &starts, |_, output| black_box(output).len())?))
}
