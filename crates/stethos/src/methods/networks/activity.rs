//! The activity detector of Nishida et al., and the score that is its error.

use std::sync::Arc;

use stethos_models::activity::{EMBEDDING, FRAMES, RECIPE, architecture};
use stethos_nn::{Example, Frozen, Loss};

use super::trained::{Trained, list_windows, mean, window_starts};
use crate::{DetectActivity, Error, Excerpt, Labels, Method, Needs, Result, Score, Spectrogram, State, Training};

/// The ε of equation 9. The detector is nearly faultless on its training clips, so their variance
/// says nothing of unseen ones. This is a deviation of 0.1 nat, about what one confidently wrong
/// frame costs a ten-second clip.
const EPSILON: f64 = 0.01;
/// Keeps a band that never varied in training from being magnified without bound. In dB.
const LEAST_DEVIATION: f64 = 0.1;

/// `activity`, the paper's UASD-SAD: how badly a network tells when the machine runs (equation 7).
#[derive(Clone, Copy, Debug)]
pub struct ActivityError;

/// The network, with the scaling of its input.
#[derive(Debug)]
pub struct ActivityDetector {
    trained: Trained,
    /// The network without its head: the function f of equation 1.
    embedder: Frozen,
    head: Frozen,
    scaling: Scaling,
}

/// Standardises each band by the training clips.
#[derive(Debug)]
struct Scaling {
    means: Vec<f32>,
    gains: Vec<f32>,
}

impl Scaling {
    fn fit(healthy: &[&Arc<Excerpt>], bands: usize) -> Self {
        let (mut powers, mut count) = (vec![(0.0, 0.0); bands], 0.0);
        for frame in healthy.iter().flat_map(|excerpt| excerpt.log_mel().iter_frames()) {
            count += 1.0;
            for ((sum, squares), &level) in powers.iter_mut().zip(frame) {
                *sum += f64::from(level);
                *squares += f64::from(level).powi(2);
            }
        }
        let scale = |(sum, squares): (f64, f64)| {
            let deviation = (squares / count - (sum / count).powi(2)).max(0.0).sqrt();
            ((sum / count) as f32, deviation.max(LEAST_DEVIATION).recip() as f32)
        };
        let (means, gains) = powers.into_iter().map(scale).unzip();
        Self { means, gains }
    }

    fn apply(&self, frames: &[f32]) -> Vec<f32> {
        let mut scaled = frames.to_vec();
        for frame in scaled.chunks_exact_mut(self.means.len()) {
            for (level, (mean, gain)) in frame.iter_mut().zip(self.means.iter().zip(&self.gains)) {
                *level = (*level - mean) * gain;
            }
        }
        scaled
    }
}

fn one_hot(active: bool) -> [f32; 2] {
    if active { [0.0, 1.0] } else { [1.0, 0.0] }
}

fn labels(excerpt: &Excerpt) -> Result<&[bool]> {
    excerpt.active().ok_or_else(|| Error::MissingActivity { method: ActivityError.name() })
}

impl ActivityDetector {
    /// Minimises equation 6, in which each clip counts equally, however long it is.
    fn fit(healthy: &[&Arc<Excerpt>], training: &Training) -> Result<Self> {
        let labels = healthy.iter().map(|excerpt| labels(excerpt)).collect::<Result<Vec<_>>>()?;
        // A span meant to cover a whole clip can miss its outermost frames by rounding.
        for (seen, state, missing) in [(false, "on", "off"), (true, "off", "on")] {
            if !labels.iter().any(|labels| labels[FRAMES / 2..labels.len() - FRAMES / 2].contains(&seen)) {
                return Err(Error::ConstantActivity { state, missing });
            }
        }
        let bands = training.front_end.settings().bands;
        let scaling = Scaling::fit(healthy, bands);
        let windows = list_windows(healthy.iter().map(|excerpt| window_starts(excerpt.log_mel(), FRAMES, 1)));
        let usual_windows = windows.len() as f32 / healthy.len() as f32;
        let example = |index: usize| {
            let (clip, start) = windows[index];
            let (log_mel, frames) = (healthy[clip].log_mel(), start..start + FRAMES);
            let target: Vec<f32> = labels[clip][frames.clone()].iter().flat_map(|&active| one_hot(active)).collect();
            let weight = usual_windows / (log_mel.frames() + 1 - FRAMES) as f32;
            Example { weight, ..Example::new(scaling.apply(log_mel.window(frames)), target) }
        };
        let trained = Trained::fit(architecture(bands, EMBEDDING)?, RECIPE, training, windows.len(), example)?;
        Self::new(trained, scaling)
    }

    fn new(trained: Trained, scaling: Scaling) -> Result<Self> {
        Ok(Self {
            embedder: trained.network.freeze_without_head()?,
            head: trained.network.freeze_head()?,
            trained,
            scaling,
        })
    }

    /// For each window, the embeddings of its frames.
    pub(super) fn embed(&self, log_mel: &Spectrogram, starts: &[usize]) -> Result<Vec<Arc<[f32]>>> {
        Ok(self.embedder.map_windows(&self.scaling.apply(log_mel.values()), starts, |_, output| output.into())?)
    }

    /// [`Self::embed`], for a monitor that wants both the activity and a score of the same windows.
    pub(super) fn embed_once(&self, excerpt: &Excerpt, starts: &[usize]) -> Result<Vec<Arc<[f32]>>> {
        excerpt.per_window(&self.embedder, starts, |starts| self.embed(excerpt.log_mel(), starts))
    }

    /// For each window, a pair of logits for each of its frames.
    fn classify(&self, embeddings: &[Arc<[f32]>]) -> Result<Vec<Vec<f32>>> {
        let rows: Vec<usize> = (0..embeddings.len() * FRAMES).collect();
        let logits = self.head.map_windows(&embeddings.concat(), &rows, |_, logits| [logits[0], logits[1]])?;
        Ok(logits.chunks(FRAMES).map(<[_]>::concat).collect())
    }

    fn logits(&self, excerpt: &Excerpt) -> Result<Vec<Vec<f32>>> {
        let starts = window_starts(excerpt.log_mel(), FRAMES, 1);
        excerpt.per_window(&self.head, &starts, |starts| self.classify(&self.embed_once(excerpt, starts)?))
    }

    pub(super) fn save(&self) -> Result<State> {
        Ok(self
            .trained
            .save()?
            .with_f32s("band_means", &*self.scaling.means)
            .with_f32s("band_gains", &*self.scaling.gains))
    }

    fn load(state: &State, bands: usize) -> Result<Self> {
        let scaling = Scaling { means: state.f32s("band_means")?.to_vec(), gains: state.f32s("band_gains")?.to_vec() };
        if scaling.means.len() != bands || scaling.gains.len() != bands {
            return Err(Error::damaged("its scaling is for another number of bands"));
        }
        Self::new(Trained::load(architecture(bands, EMBEDDING)?, state)?, scaling)
    }
}

/// Each frame's pair of logits in each window that holds it, as (frame, logits).
fn by_frame(windows: &[Vec<f32>]) -> impl Iterator<Item = (usize, [f32; 2])> {
    windows.iter().enumerate().flat_map(|(start, logits)| (start..).zip(logits.as_chunks().0.iter().copied()))
}

/// Equation 3, averaged over the windows that hold a frame.
fn mean_probabilities(windows: &[Vec<f32>], frames: usize) -> Vec<f32> {
    let mut votes = vec![(0.0, 0.0); frames];
    for (frame, [stopped, running]) in by_frame(windows) {
        votes[frame] = (votes[frame].0 + 1.0 / (1.0 + (stopped - running).exp()), votes[frame].1 + 1.0);
    }
    votes.into_iter().map(|(sum, count)| sum / count).collect()
}

impl DetectActivity for ActivityDetector {
    fn probabilities(&self, log_mel: &Spectrogram) -> Result<Vec<f32>> {
        let windows = self.classify(&self.embed(log_mel, &window_starts(log_mel, FRAMES, 1))?)?;
        Ok(mean_probabilities(&windows, log_mel.frames()))
    }

    fn probabilities_in(&self, excerpt: &Excerpt) -> Result<Vec<f32>> {
        Ok(mean_probabilities(&self.logits(excerpt)?, excerpt.log_mel().frames()))
    }
}

impl Method for ActivityError {
    type Features = Arc<Excerpt>;
    type Model = Arc<ActivityDetector>;

    fn name(&self) -> String {
        "activity".to_owned()
    }

    fn needs(&self) -> Needs {
        Needs { frames: FRAMES, activity: Labels::FitAndScore, single_fit: true, ..Needs::default() }
    }

    fn features(&self, excerpt: &Arc<Excerpt>) -> Result<Self::Features> {
        Ok(excerpt.clone())
    }

    fn fit(&self, healthy: &[&Self::Features], training: &Training) -> Result<Self::Model> {
        training.fit_once(|| ActivityDetector::fit(healthy, training))
    }

    /// Equation 7: the mean over windows of equation 4, which sums over a window's frames.
    fn score(&self, model: &Self::Model, excerpt: &Self::Features) -> Result<Score> {
        let labels = labels(excerpt)?;
        let loss = |(frame, logits): (usize, [f32; 2])| Loss::CrossEntropy.of(&logits, &one_hot(labels[frame]));
        let losses: Vec<f32> = by_frame(&model.logits(excerpt)?).map(loss).collect();
        Ok((FRAMES as f64 * mean(&losses)).into())
    }

    fn save(&self, model: &Self::Model) -> Result<State> {
        model.save()
    }

    fn load(&self, state: &State, bands: usize) -> Result<Self::Model> {
        ActivityDetector::load(state, bands).map(Arc::new)
    }

    fn epsilon(&self, training: &Training) -> f64 {
        training.epsilon.unwrap_or(EPSILON)
    }

    fn activity<'a>(&self, model: &'a Self::Model) -> Option<&'a dyn DetectActivity> {
        Some(&**model)
    }
}
