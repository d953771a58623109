use std::collections::BTreeMap;
use std::sync::Arc;

use stethos_eval::{ClipName, Domain};
use stethos_models::autoencoder::{FRAMES, architecture, recipe_for};
use stethos_nn::Recipe;
use stethos_outliers::{Gaussian, Scatter};

use super::Autoencoder;
use super::gaussians::{load_gaussians, save_gaussians};
use super::trained::{Trained, map_all_windows, mean_row};
use crate::{Excerpt, Method, Needs, Result, Score, Stage, State, Training};

const BATCH: usize = 256;
/// Clips whose residuals one thread sums. It is fixed, so that the sums do not depend on the threads.
const CLIPS_IN_A_SUM: usize = 8;

/// `autoencoder-mahalanobis`, the DCASE baseline since 2023: the autoencoder's residual, measured
/// against its covariance in the source or the target domain, whichever makes it smaller.
///
/// As in the released baseline, the distance is that of the clip's mean residual. Clips whose names
/// give no domain count as source clips.
#[derive(Clone, Copy, Debug)]
pub struct SelectiveMahalanobis;

#[derive(Debug)]
pub struct DomainGaussians {
    autoencoder: Trained,
    gaussians: Vec<Gaussian>,
}

fn residuals(levels: &[f32], rebuilt: &[f32]) -> impl Iterator<Item = f32> {
    levels.iter().zip(rebuilt).map(|(level, rebuilt)| level - rebuilt)
}

fn domain(excerpt: &Excerpt) -> Domain {
    excerpt.clip.path().and_then(|path| ClipName::parse(path).domain).unwrap_or(Domain::Source)
}

impl Method for SelectiveMahalanobis {
    type Features = Arc<Excerpt>;
    type Model = DomainGaussians;

    fn name(&self) -> String {
        "autoencoder-mahalanobis".to_owned()
    }

    fn needs(&self) -> Needs {
        Autoencoder::ALL_FRAMES.needs()
    }

    fn features(&self, excerpt: &Arc<Excerpt>) -> Result<Self::Features> {
        Autoencoder::ALL_FRAMES.features(excerpt)
    }

    fn fit(&self, healthy: &[&Self::Features], training: &Training) -> Result<Self::Model> {
        let recipe = |windows| Recipe { batch: BATCH, ..recipe_for(windows) };
        let autoencoder = Autoencoder::ALL_FRAMES.train(healthy, recipe, training)?;
        let bands = training.front_end.settings().bands;
        let mut domains: BTreeMap<Domain, Vec<&Excerpt>> = BTreeMap::new();
        healthy.iter().for_each(|excerpt| domains.entry(domain(excerpt)).or_default().push(excerpt));
        let scatter = |clips: &&[&Excerpt]| {
            let mut scatter = Scatter::new(bands);
            for clip in *clips {
                let windows = |start, rebuilt: &[f32]| {
                    residuals(clip.log_mel().window(start..start + FRAMES), rebuilt).collect::<Vec<_>>()
                };
                scatter.add(&map_all_windows(&autoencoder.frozen, clip, windows)?.concat())?;
            }
            Ok(scatter)
        };
        let gaussian = |clips: &Vec<&Excerpt>| {
            let parts: Vec<_> = clips.chunks(CLIPS_IN_A_SUM).collect();
            Ok(Scatter::pooled(&training.listener.map(Stage::Embedding, &parts, scatter)?)?.gaussian_about_zero()?)
        };
        let gaussians = domains.values().map(gaussian).collect::<Result<_>>()?;
        Ok(DomainGaussians { autoencoder, gaussians })
    }

    fn score(&self, model: &Self::Model, excerpt: &Self::Features) -> Result<Score> {
        let window = |start, rebuilt: &[f32]| {
            let (frames, bands) = (excerpt.log_mel().window(start..start + FRAMES), excerpt.log_mel().bands());
            let mut mean = vec![0.0; bands];
            for (frame, rebuilt) in frames.chunks_exact(bands).zip(rebuilt.chunks_exact(bands)) {
                mean.iter_mut()
                    .zip(residuals(frame, rebuilt))
                    .for_each(|(mean, residual)| *mean += residual / FRAMES as f32);
            }
            mean.into()
        };
        let mean = mean_row(&map_all_windows(&model.autoencoder.frozen, excerpt, window)?);
        Ok(model.gaussians.iter().map(|gaussian| gaussian.distance(&mean)).fold(f64::NAN, f64::min).into())
    }

    fn save(&self, model: &Self::Model) -> Result<State> {
        let state = model.autoencoder.save()?.with_f64s("domains", [model.gaussians.len() as f64]);
        Ok(save_gaussians(state, &model.gaussians))
    }

    fn load(&self, state: &State, bands: usize) -> Result<Self::Model> {
        let [domains] = state.numbers("domains")?;
        Ok(DomainGaussians {
            autoencoder: Trained::load(architecture(FRAMES, bands)?, state)?,
            gaussians: load_gaussians(state, domains as usize)?,
        })
    }
}
