//! A Gaussian for each view, and the raw scores that they give.

use stethos_features::{Pooling, Views};
use stethos_outliers::{LevelGaussian, Probes, Residual};

use super::scale::{FLUTTER, Raw, STEADY};
use super::summary::Summary;
use crate::Result;

/// The number of clips that the variation within clips is worth to the flutter's covariance.
const VARIATION_WORTH: f64 = 3.0;
/// How far under its healthy level the top band lies when a filter has emptied it.
const EMPTIED_DB: f64 = -3.0;
/// A line is measured against the median of this many bands to each side.
const LINE_REACH: usize = 4;

pub(super) type Residuals = [Residual; 3];

/// For the steady, onset and flutter views.
#[derive(Debug)]
pub(super) struct Gaussians(pub(super) [LevelGaussian; 3]);

impl Gaussians {
    pub(super) fn fit(summaries: &[&Summary]) -> Result<Self> {
        let join =
            |part: fn(&Summary) -> &[f32]| summaries.iter().map(|summary| part(summary)).collect::<Vec<_>>().concat();
        let fit = |rows: Vec<f32>, variations: &[f32]| {
            LevelGaussian::fit(&rows, rows.len() / summaries.len().max(1), variations, VARIATION_WORTH)
        };
        Ok(Self([
            fit(join(|summary| &summary.whole.steady), &[])?,
            fit(join(|summary| &summary.whole.onset), &[])?,
            fit(join(|summary| &summary.whole.flutter), &join(|summary| &summary.flutter_variations))?,
        ]))
    }

    /// Fills `residuals`. Bands from `low_pass` on are left out if healthy clips have sound there, and
    /// the result says whether they were.
    pub(super) fn compare(&self, views: &Views, low_pass: Option<usize>, residuals: &mut Residuals) -> bool {
        for ((gaussian, view), residual) in
            self.0.iter().zip([&views.steady, &views.onset, &views.flutter]).zip(&mut *residuals)
        {
            gaussian.compare(view, residual);
        }
        let Some(cut) = low_pass.filter(|_| residuals[STEADY].offsets().last() < Some(&EMPTIED_DB)) else {
            return false;
        };
        for (view, (gaussian, residual)) in self.0.iter().zip(residuals).enumerate() {
            let end =
                |value| if view == FLUTTER { Pooling::flutter_bands(views.steady.len(), value).end } else { value + 1 };
            gaussian.leave_out(residual, |value| end(value) > cut);
        }
        true
    }
}

pub(super) fn raw_scores([steady, onset, flutter]: &Residuals, probes: &Probes) -> Raw {
    let log = |score: f64| (score + 1e-6).ln();
    [log(probes.energy(steady)), log(probes.energy(onset)), log(flutter.contributions().sum()), tallest_line(steady).1]
}

/// The band that stands furthest above its neighbours, and by how many dB.
///
/// Lines that come and go in the background make a Gaussian tolerant of all lines, even a loud whistle.
pub(super) fn tallest_line(steady: &Residual) -> (usize, f64) {
    let offsets = steady.offsets();
    let last = offsets.len().saturating_sub(1);
    let mut tallest = (0, f64::MIN);
    for (band, &offset) in offsets.iter().enumerate() {
        let mirrored = |step: usize| last.saturating_sub(last.abs_diff((band + step).abs_diff(LINE_REACH)));
        let mut around: [f64; 2 * LINE_REACH + 1] = std::array::from_fn(|step| offsets[mirrored(step)]);
        // Counting is far quicker than finding the median, and rules out most bands.
        if around.iter().filter(|&&other| offset - other > tallest.1).count() > LINE_REACH {
            tallest = (band, offset - *around.select_nth_unstable_by(LINE_REACH, f64::total_cmp).1);
        }
    }
    tallest
}
