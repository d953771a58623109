use std::sync::Arc;

use rand::seq::SliceRandom;
use stethos_models::activity::{EMBEDDING, FRAMES};

use super::activity::ActivityDetector;
use super::trained::{list_windows, mean, window_starts};
use super::{ActivityError, OutlierDetector};
use crate::{DetectActivity, Excerpt, Labels, Method, Needs, Result, Score, Stage, State, Training};

/// The most windows whose embeddings the outlier detector learns from. All those of 1,000 clips
/// would take 400 MB.
const SAMPLED_WINDOWS: usize = 20_000;

/// The UASD-OD-SAD of Nishida et al.: an outlier detector on the activity detector's embeddings
/// (equation 8). It needs no labels to score. With a [`Gmm`](super::Gmm) it is `activity-gmm`.
#[derive(Clone, Copy, Debug)]
pub struct ActivityEmbedding<O> {
    outliers: O,
}

#[derive(Debug)]
pub struct Embedded<M> {
    detector: Arc<ActivityDetector>,
    outliers: M,
}

impl<O: OutlierDetector> ActivityEmbedding<O> {
    /// The method named `activity-` and the outlier detector's name.
    pub fn new(outliers: O) -> Self {
        Self { outliers }
    }
}

impl<O: OutlierDetector> Method for ActivityEmbedding<O> {
    type Features = Arc<Excerpt>;
    type Model = Embedded<O::Model>;

    fn name(&self) -> String {
        format!("activity-{}", self.outliers.name())
    }

    fn needs(&self) -> Needs {
        Needs { activity: Labels::Fit, ..ActivityError.needs() }
    }

    fn features(&self, excerpt: &Arc<Excerpt>) -> Result<Self::Features> {
        Ok(excerpt.clone())
    }

    fn fit(&self, healthy: &[&Self::Features], training: &Training) -> Result<Self::Model> {
        let detector = ActivityError.fit(healthy, training)?;
        let mut windows = list_windows(healthy.iter().map(|excerpt| window_starts(excerpt.log_mel(), FRAMES, 1)));
        windows.shuffle(&mut training.random("embeddings"));
        windows.truncate(SAMPLED_WINDOWS);
        windows.sort_unstable();
        let by_clip: Vec<_> = windows.chunk_by(|a, b| a.0 == b.0).collect();
        let embeddings = training.listener.map(Stage::Embedding, &by_clip, |windows| {
            let starts: Vec<usize> = windows.iter().map(|&(_, start)| start).collect();
            Ok(detector.embed(healthy[windows[0].0].log_mel(), &starts)?.concat())
        })?;
        let outliers = self.outliers.fit(&embeddings.concat(), EMBEDDING, training)?;
        Ok(Embedded { detector, outliers })
    }

    fn score(&self, model: &Self::Model, excerpt: &Self::Features) -> Result<Score> {
        let log_mel = excerpt.log_mel();
        let scores = excerpt.per_window(model, &window_starts(log_mel, FRAMES, 1), |starts| {
            let embeddings = model.detector.embed_once(excerpt, starts)?.concat();
            Ok(self.outliers.scores(&model.outliers, &embeddings)?.chunks(FRAMES).map(<[_]>::to_vec).collect())
        })?;
        Ok(mean(&scores.concat()).into())
    }

    fn save(&self, model: &Self::Model) -> Result<State> {
        Ok(model.detector.save()?.with_child("outliers", self.outliers.save(&model.outliers)?))
    }

    fn load(&self, state: &State, bands: usize) -> Result<Self::Model> {
        let detector = ActivityError.load(state, bands)?;
        Ok(Embedded { detector, outliers: self.outliers.load(&state.child("outliers"), EMBEDDING)? })
    }

    fn activity<'a>(&self, model: &'a Self::Model) -> Option<&'a dyn DetectActivity> {
        Some(&*model.detector)
    }
}
