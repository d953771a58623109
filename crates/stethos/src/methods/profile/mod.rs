//! The default method: pooled views of the log-mel, each under a Gaussian, fused by a soft maximum.

mod gaussians;
mod model;
mod reason;
mod scale;
mod shortness;
mod summary;
mod suspects;

use std::sync::Arc;

use stethos_features::{Pooling, Views};

use self::gaussians::Residuals;
use self::model::{Comparison, Member, Model};
use self::summary::Summary;
use crate::{Error, Event, Excerpt, HeldOut, Labels, Method, Needs, Reason, Result, Score, Scorer, State, Training};

/// With fewer frames of the machine running, about a quarter of a second, there is nothing to pool.
const FEWEST_FRAMES: usize = 8;
/// The clips of an update count for at least this share of the old ones, or a large model would drown them.
const NEW_SHARE: f64 = 0.1;
/// A new condition is calibrated on clips that its other clips vouch for, so one or two will not do.
const FEWEST_NEW_CLIPS: usize = 3;

/// `profile`: it needs no network and no labels, fits in a second, and says why a clip is anomalous.
#[derive(Clone, Copy, Debug)]
pub struct Profile;

/// An excerpt's summary, and where it comes from.
#[derive(Debug)]
pub struct Summarised {
    summary: Arc<Summary>,
    /// The first band that a low-pass filter touches, and its frequency.
    low_pass: Option<(usize, f64)>,
    first_frame: usize,
    place: String,
}

/// Works in the memory of a `used` one.
fn pooling(excerpt: &Excerpt, used: Option<Pooling>) -> Result<Pooling> {
    let (log_mel, mask) = (excerpt.log_mel(), excerpt.judged());
    let running = mask.map_or(usize::MAX, |mask| mask.iter().filter(|&&running| running).count());
    let pooling = used.map_or_else(|| Pooling::new(log_mel, mask), |used| used.refilled(log_mel, mask));
    pooling
        .filter(|_| running >= FEWEST_FRAMES)
        .ok_or(Error::NeverActive { seconds: FEWEST_FRAMES as f64 * excerpt.frame_seconds() })
}

fn low_pass(pooling: &Pooling, excerpt: &Excerpt) -> Option<(usize, f64)> {
    pooling.low_pass().map(|band| (band, excerpt.hertz(band..band).start))
}

fn score(comparison: &Comparison, low_pass: Option<(usize, f64)>) -> Score {
    Score {
        judged_below_hz: low_pass.filter(|_| comparison.is_narrowed).map(|(_, hertz)| hertz),
        ..comparison.score.into()
    }
}

/// Sets all of a pooling's frames against the model, in the memory of `views` and `residuals`.
fn compare(model: &Model, pooling: &mut Pooling, views: &mut Views, residuals: &mut Residuals) -> Comparison {
    pooling.take_views(None, views);
    model.compare(views, pooling.frames() as f32, pooling.low_pass(), residuals)
}

fn judge(model: &Model, excerpt: &Excerpt) -> Result<(Score, Option<Reason>)> {
    let (mut pooling, mut residuals) = (pooling(excerpt, None)?, Residuals::default());
    let comparison = compare(model, &mut pooling, &mut Views::default(), &mut residuals);
    let reason = reason::explain(model, comparison.parts, &residuals, &pooling, excerpt);
    Ok((score(&comparison, low_pass(&pooling, excerpt)), reason))
}

impl Method for Profile {
    type Features = Summarised;
    type Model = Model;

    fn name(&self) -> String {
        "profile".to_owned()
    }

    fn needs(&self) -> Needs {
        Needs { frames: FEWEST_FRAMES, activity: Labels::Optional, ..Needs::default() }
    }

    fn features(&self, excerpt: &Arc<Excerpt>) -> Result<Summarised> {
        let mut pooling = pooling(excerpt, None)?;
        Ok(Summarised {
            summary: Summary::of(&mut pooling).into(),
            low_pass: low_pass(&pooling, excerpt),
            first_frame: excerpt.first_frame,
            place: excerpt.place(),
        })
    }

    fn fit(&self, healthy: &[&Summarised], training: &Training) -> Result<Model> {
        let mut members = Vec::with_capacity(healthy.len());
        let mut group = 0;
        for clip in healthy {
            group += usize::from(clip.first_frame == 0);
            members.push(Member { summary: clip.summary.clone(), group, weight: 1 });
        }
        let filtered: Vec<f64> = healthy.iter().filter_map(|clip| Some(clip.low_pass?.1)).collect();
        if let Some(hertz) = filtered.first().filter(|_| 2 * filtered.len() > healthy.len()) {
            training.report(Event::Notice(&format!(
                "the clips hold nothing above {hertz:.0} Hz, as after a codec; files that do will look anomalous, so record all alike"
            )))?;
        }
        suspects::fit_without_far_ones(members, |index| &healthy[index].place, training)
    }

    fn held_out(&self, model: &Model) -> Option<HeldOut> {
        model.held_out()
    }

    fn update(&self, model: &Model, new: &[&Summarised]) -> Result<Option<Model>> {
        if new.len() < FEWEST_NEW_CLIPS {
            return Err(Error::TooFewClips { found: new.len(), needed: FEWEST_NEW_CLIPS });
        }
        let mut members = model.members().to_vec();
        let weight = ((NEW_SHARE * members.len() as f64 / new.len() as f64).round() as usize).max(1);
        let mut group = members.iter().map(|member| member.group).max().unwrap_or(0);
        for clip in new {
            if members.iter().all(|member| member.summary != clip.summary) {
                group += 1;
                members.push(Member { summary: clip.summary.clone(), group, weight });
            }
        }
        Model::fit(members).map(Some)
    }

    fn score(&self, model: &Model, clip: &Summarised) -> Result<Score> {
        let (summary, band) = (&clip.summary, clip.low_pass.map(|(band, _)| band));
        Ok(score(&model.compare(&summary.whole, summary.frames, band, &mut Residuals::default()), clip.low_pass))
    }

    fn scorer<'a>(&'a self, model: &'a Model) -> Scorer<'a> {
        let (mut used, mut views, mut residuals) = (None, Views::default(), Residuals::default());
        Box::new(move |excerpt| {
            let refilled = pooling(excerpt, used.take())?;
            let pooling = used.insert(refilled);
            Ok(score(&compare(model, pooling, &mut views, &mut residuals), low_pass(pooling, excerpt)))
        })
    }

    fn explain(&self, model: &Model, _: &Summarised, excerpt: &Excerpt) -> Option<Reason> {
        judge(model, excerpt).ok()?.1
    }

    fn judge(&self, model: &Model, excerpt: &Arc<Excerpt>) -> Result<(Score, Option<Reason>)> {
        judge(model, excerpt)
    }

    fn save(&self, model: &Model) -> Result<State> {
        Ok(model.save())
    }

    fn load(&self, state: &State, bands: usize) -> Result<Model> {
        Model::load(state, bands)
    }
}
