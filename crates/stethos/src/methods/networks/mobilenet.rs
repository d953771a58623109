use std::sync::Arc;

use stethos_models::mobilenet::RECIPE;
use stethos_nn::Recipe;

use super::classifier::{Classifier, NEEDS, Schooling};
use super::trained::{map_all_windows, mean};
use crate::{Excerpt, Method, Needs, Result, Score, State, Training};

/// How unsure a section classifier is of a clip's own section: equation 1 of Zhang et al.
#[derive(Clone, Copy, Debug)]
pub struct MobileNet(Schooling);

impl MobileNet {
    /// `mobilenet-baseline`, the DCASE 2021 baseline: the real sections alone, for 20 epochs.
    pub const BASELINE: Self = Self(Schooling { recipe: RECIPE, hop: 8, mixes_sections: false, validation: 0.1 });
    /// `mobilenet`, the paper's classifier: an extra class for each pair of sections, for 50 epochs.
    pub const MIXED: Self =
        Self(Schooling { recipe: Recipe { epochs: 50, ..RECIPE }, mixes_sections: true, ..Self::BASELINE.0 });

    /// Sets the frames from one training window to the next. The default is the baseline's 8.
    #[must_use]
    pub const fn with_training_hop(self, hop: std::num::NonZeroUsize) -> Self {
        Self(Schooling { hop: hop.get(), ..self.0 })
    }

    pub(super) const fn schooling(self) -> Schooling {
        self.0
    }
}

impl Method for MobileNet {
    type Features = Arc<Excerpt>;
    type Model = Classifier;

    fn name(&self) -> String {
        if self.0.mixes_sections { "mobilenet" } else { "mobilenet-baseline" }.to_owned()
    }

    fn needs(&self) -> Needs {
        NEEDS
    }

    fn features(&self, excerpt: &Arc<Excerpt>) -> Result<Self::Features> {
        Ok(excerpt.clone())
    }

    fn fit(&self, healthy: &[&Self::Features], training: &Training) -> Result<Classifier> {
        Classifier::fit(healthy, self.0, training)
    }

    fn score(&self, model: &Classifier, excerpt: &Self::Features) -> Result<Score> {
        let class = model.class(excerpt)?;
        Ok(mean(&map_all_windows(&model.trained.frozen, excerpt, |_, logits| log_odds_against(logits, class))?).into())
    }

    fn save(&self, model: &Classifier) -> Result<State> {
        model.save()
    }

    fn load(&self, state: &State, bands: usize) -> Result<Classifier> {
        Classifier::load(state, bands)
    }
}

/// ln((1 − p)/p) for the softmax p of `class`. Taken from the logits, it cannot saturate.
fn log_odds_against(logits: &[f32], class: usize) -> f64 {
    let others = || logits.iter().enumerate().filter(|(index, _)| *index != class).map(|(_, &logit)| f64::from(logit));
    let peak = others().fold(f64::NEG_INFINITY, f64::max);
    peak + others().map(|logit| (logit - peak).exp()).sum::<f64>().ln() - f64::from(logits[class])
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn equation_one_matches_numpy_and_does_not_saturate() {
        let odds = [0.02f32, 0.6, 0.99]
            .map(|p| log_odds_against(&[(0.3 * (1.0 - p)).ln(), p.ln(), (0.7 * (1.0 - p)).ln()], 1));
        assert_abs_diff_eq!(mean(&odds), -0.369_588_2, epsilon = 1e-5);
        assert_abs_diff_eq!(log_odds_against(&[900.0, -100.0], 0), -1000.0, epsilon = 1e-9);
    }
}
