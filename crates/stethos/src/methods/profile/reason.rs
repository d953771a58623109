//! Why a clip scores as it does: the view with the highest score tells.

use stethos_features::Pooling;

use super::gaussians::{Residuals, tallest_line};
use super::model::Model;
use super::scale::{FLUTTER, LINE, ONSET, STEADY};
use super::summary::Summary;
use crate::{Change, Excerpt, Reason};

fn largest(values: impl IntoIterator<Item = (usize, f64)>) -> Option<usize> {
    values.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
}

pub(super) fn explain(model: &Model, summary: &Summary, pooling: &Pooling, excerpt: &Excerpt) -> Option<Reason> {
    let mut residuals = Residuals::default();
    let scores = model.compare(&summary.whole, summary.frames, pooling.low_pass(), &mut residuals).parts;
    let kept = residuals[STEADY].offsets().len();
    let (bands, decibels, is_impulsive) = match largest(scores.into_iter().enumerate())? {
        LINE => {
            let (band, height) = tallest_line(&residuals[STEADY]);
            (band.saturating_sub(1)..kept.min(band + 2), height, false)
        }
        FLUTTER => {
            let terms = || residuals[FLUTTER].contributions().enumerate();
            let same_bands = |value| {
                terms().filter(move |&(other, _)| {
                    Pooling::flutter_bands(kept, other) == Pooling::flutter_bands(kept, value)
                })
            };
            let group = largest(terms().map(|(value, _)| (value, same_bands(value).map(|(_, term)| term).sum())))?;
            let change = residuals[FLUTTER].offsets()[largest(same_bands(group))?];
            (Pooling::flutter_bands(kept, group), change, change > 0.0)
        }
        view => {
            let bump = model.locator(view)?.locate(&residuals[view])?;
            let change = bump.height(&residuals[view]);
            // What is always there shows in the mean as much as in the onsets.
            (bump.bands.clone(), change, view == ONSET && bump.height(&residuals[STEADY]) / change < 0.5)
        }
    };
    let frame = if is_impulsive {
        pooling.sharpest_rise(bands.clone())
    } else {
        pooling.most_extreme(bands.clone(), decibels > 0.0)
    };
    let hertz = excerpt.hertz(bands);
    Some(Reason {
        change: if is_impulsive { Change::Impulsive } else { Change::Steady },
        decibels,
        low_hz: hertz.start,
        high_hz: hertz.end,
        time: excerpt.seconds().start + frame as f64 * excerpt.frame_seconds(),
    })
}
