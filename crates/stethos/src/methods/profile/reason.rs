//! Why a clip scores as it does: the view with the highest score tells.

use stethos_features::Pooling;

use super::gaussians::{Residuals, tallest_line};
use super::model::Model;
use super::scale::{FLUTTER, LINE, ONSET, Raw, STEADY};
use crate::{Change, Excerpt, Reason};

fn largest(values: impl IntoIterator<Item = (usize, f64)>) -> Option<usize> {
    values.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
}

pub(super) fn explain(
    model: &Model,
    scores: Raw,
    residuals: &Residuals,
    pooling: &Pooling,
    excerpt: &Excerpt,
) -> Option<Reason> {
    let kept = residuals[STEADY].offsets().len();
    let (bands, decibels, is_impulsive) = match largest(scores.into_iter().enumerate())? {
        LINE => {
            let (band, height) = tallest_line(&residuals[STEADY]);
            (band.saturating_sub(1)..kept.min(band + 2), height, false)
        }
        FLUTTER => {
            let terms: Vec<f64> = residuals[FLUTTER].contributions().collect();
            let groups = Pooling::flutter_groups(kept);
            let scales = |group: usize| terms.iter().copied().enumerate().skip(group).step_by(groups);
            let group = largest((0..groups).map(|group| (group, scales(group).map(|(_, term)| term).sum())))?;
            let change = residuals[FLUTTER].offsets()[largest(scales(group))?];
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
