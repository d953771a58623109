use std::sync::Arc;

use stethos_models::autoencoder::{FRAMES, architecture, recipe_for};
use stethos_nn::{Example, Loss, Recipe};

use super::trained::{Trained, list_windows, mean, window_starts};
use crate::{Error, Excerpt, Labels, Method, Needs, Result, Score, State, Training};

/// The DCASE baseline: the mean squared error with which an autoencoder rebuilds the log-mel.
#[derive(Clone, Copy, Debug)]
pub struct Autoencoder {
    active_only: bool,
}

impl Autoencoder {
    /// `autoencoder`, which is method (iii) of Nishida et al.
    pub const ALL_FRAMES: Self = Self { active_only: false };
    /// `autoencoder-active`, their method (i): it sees only windows in which the machine runs throughout.
    pub const ACTIVE_FRAMES: Self = Self { active_only: true };

    fn starts(self, excerpt: &Excerpt) -> Vec<usize> {
        let mut starts = window_starts(excerpt.log_mel(), FRAMES, 1);
        if let Some(active) = excerpt.active().filter(|_| self.active_only) {
            starts.retain(|&start| active[start..start + FRAMES].iter().all(|&active| active));
        }
        starts
    }

    /// `recipe` is given the number of windows.
    pub(super) fn train(
        self,
        healthy: &[&Arc<Excerpt>],
        recipe: impl Fn(usize) -> Recipe,
        training: &Training,
    ) -> Result<Trained> {
        let windows = list_windows(healthy.iter().map(|excerpt| self.starts(excerpt)));
        let example = |index: usize| {
            let (clip, start) = windows[index];
            let window = healthy[clip].log_mel().window(start..start + FRAMES);
            Example::new(window, window)
        };
        Trained::fit(
            architecture(FRAMES, training.front_end.settings().bands)?,
            recipe(windows.len()),
            training,
            windows.len(),
            example,
        )
    }
}

impl Method for Autoencoder {
    type Features = Arc<Excerpt>;
    type Model = Trained;

    fn name(&self) -> String {
        if self.active_only { "autoencoder-active" } else { "autoencoder" }.to_owned()
    }

    fn needs(&self) -> Needs {
        let activity = if self.active_only { Labels::FitAndScore } else { Labels::Unused };
        Needs { frames: FRAMES, activity, single_fit: true, ..Needs::default() }
    }

    fn features(&self, excerpt: &Arc<Excerpt>) -> Result<Self::Features> {
        if self.starts(excerpt).is_empty() {
            return Err(Error::NeverActive { seconds: FRAMES as f64 * excerpt.frame_seconds() });
        }
        Ok(excerpt.clone())
    }

    fn fit(&self, healthy: &[&Self::Features], training: &Training) -> Result<Trained> {
        self.train(healthy, recipe_for, training)
    }

    fn score(&self, model: &Trained, excerpt: &Self::Features) -> Result<Score> {
        let errors = |starts: &[usize]| reconstruction_errors(model, excerpt.log_mel().values(), starts);
        Ok(mean(&excerpt.per_window(model, &self.starts(excerpt), errors)?).into())
    }

    fn save(&self, model: &Trained) -> Result<State> {
        model.save()
    }

    fn load(&self, state: &State, bands: usize) -> Result<Trained> {
        Trained::load(architecture(FRAMES, bands)?, state)
    }
}

/// The mean squared error of each window.
pub(super) fn reconstruction_errors(model: &Trained, frames: &[f32], starts: &[usize]) -> Result<Vec<f64>> {
    let bands = model.frozen.architecture().bands();
    Ok(model.frozen.map_windows(frames, starts, |start, rebuilt| {
        f64::from(Loss::SquaredError.of(rebuilt, &frames[start * bands..][..rebuilt.len()])) / rebuilt.len() as f64
    })?)
}
