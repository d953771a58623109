//! The trait that every detection method implements.

mod any;
mod registry;
mod training;

use std::sync::Arc;

pub use any::AnyMethod;
pub(crate) use any::Erased;
pub use registry::{IntoMethod, Registry};
pub use training::Training;

use crate::{Excerpt, Reason, Result, Spectrogram, State};

/// A way to learn healthy sound and to score new sound against it.
///
/// A [`Detector`](crate::Detector) does the rest: reading, windows, thresholds, ensembles and the
/// model file. To load a model of your own method, add the method to a [`Registry`].
pub trait Method: Send + Sync + 'static {
    /// What is kept of an excerpt. Fitting holds this for every healthy excerpt at once.
    type Features: Send + Sync + 'static;
    /// What is learned.
    type Model: Send + Sync + 'static;

    /// The name under which models are saved. It must not hold a `+`.
    fn name(&self) -> String;

    /// What the method must be given.
    fn needs(&self) -> Needs {
        Needs::default()
    }

    /// Reduces an excerpt to what [`fit`](Self::fit) and [`score`](Self::score) read.
    fn features(&self, excerpt: &Arc<Excerpt>) -> Result<Self::Features>;

    /// Learns from at least one healthy excerpt. Their order depends on their content alone.
    fn fit(&self, healthy: &[&Self::Features], training: &Training) -> Result<Self::Model>;

    /// How anomalous an excerpt is.
    fn score(&self, model: &Self::Model, features: &Self::Features) -> Result<Score>;

    /// All that [`load`](Self::load) needs.
    fn save(&self, model: &Self::Model) -> Result<State>;

    /// Restores a model that reads frames of `bands` values.
    fn load(&self, state: &State, bands: usize) -> Result<Self::Model>;

    /// Scores excerpt after excerpt, as [`features`](Self::features) and [`score`](Self::score) do.
    /// A method can override this to keep its buffers from one to the next.
    fn scorer<'a>(&'a self, model: &'a Self::Model) -> Scorer<'a> {
        Box::new(move |excerpt| self.score(model, &self.features(excerpt)?))
    }

    /// The scores that the healthy excerpts got when they were held out, for a method whose `fit`
    /// works them out anyway. Otherwise the detector fits again for each fold.
    fn held_out(&self, _model: &Self::Model) -> Option<HeldOut> {
        None
    }

    /// A model that has also learned `new` excerpts, if the method can do that without the old ones.
    /// It must have [`held_out`](Self::held_out) scores, which set the new threshold.
    fn update(&self, _model: &Self::Model, _new: &[&Self::Features]) -> Result<Option<Self::Model>> {
        Ok(None)
    }

    /// The largest change from healthy sound, if the method can tell.
    fn explain(&self, _model: &Self::Model, _features: &Self::Features, _excerpt: &Excerpt) -> Option<Reason> {
        None
    }

    /// An excerpt's score and reason. A method can override this where the two share work.
    fn judge(&self, model: &Self::Model, excerpt: &Arc<Excerpt>) -> Result<(Score, Option<Reason>)> {
        let features = self.features(excerpt)?;
        Ok((self.score(model, &features)?, self.explain(model, &features, excerpt)))
    }

    /// What an ensemble adds to the variance of this method's training scores before it divides by
    /// their deviation. It is for methods whose training scores vary far less than unseen ones.
    fn epsilon(&self, _training: &Training) -> f64 {
        0.0
    }

    /// The part of the model that tells when the machine runs, if it has one.
    fn activity<'a>(&self, _model: &'a Self::Model) -> Option<&'a dyn DetectActivity> {
        None
    }
}

/// See [`Method::scorer`].
pub type Scorer<'a> = Box<dyn FnMut(&Arc<Excerpt>) -> Result<Score> + Send + 'a>;

/// Tells when a machine runs.
pub trait DetectActivity {
    /// For each frame, the probability that it does.
    fn probabilities(&self, log_mel: &Spectrogram) -> Result<Vec<f32>>;

    /// The same for an excerpt, whose overlap with the one before may spare some work.
    fn probabilities_in(&self, excerpt: &Excerpt) -> Result<Vec<f32>> {
        self.probabilities(excerpt.log_mel())
    }
}

/// What a method must be given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    /// The fewest frames in an excerpt.
    pub frames: usize,
    /// When it must be told whether the machine ran.
    pub activity: Labels,
    /// Whether it must know each clip's section.
    pub sections: bool,
    /// Whether fitting is too slow to repeat. The threshold then comes from a fifth of the clips,
    /// which are not trained on, in place of folds over all of them.
    pub single_fit: bool,
}

/// When a method reads on/off labels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Labels {
    /// Never.
    #[default]
    Unused,
    /// If they are given. The detector then fits two models: one for clips with labels and one for those without.
    Optional,
    /// To fit, but not to score.
    Fit,
    /// To fit and to score.
    FitAndScore,
}

/// The scores of healthy excerpts under models that had not seen them.
#[derive(Clone, Debug, PartialEq)]
pub struct HeldOut {
    /// An excerpt that counts several times has its score repeated.
    pub scores: Vec<f64>,
    /// The number of different excerpts.
    pub excerpts: usize,
}

/// A method's judgement of one excerpt. A plain number converts into it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// Higher is more anomalous.
    pub value: f64,
    /// For an ensemble, each member's standardised score. They add up to the whole.
    pub parts: Vec<f64>,
    /// If a codec has emptied the top of the spectrum and the method left it out, where that begins.
    pub judged_below_hz: Option<f64>,
}

impl From<f64> for Score {
    fn from(value: f64) -> Self {
        Self { value, ..Self::default() }
    }
}
