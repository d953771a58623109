use std::array::from_fn;

use super::model::Member;
use super::scale::{LINE, Raw};
use super::summary::Summary;

/// A shorter clip scores higher by chance alone, since its views average fewer frames.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shortness {
    pub(super) usual_frames: f64,
    /// The share of each score that comes from such chance, at the usual length.
    pub(super) shares: Raw,
}

impl Shortness {
    /// `growths` holds what cutting a clip to a quarter adds to its raw scores.
    pub(super) fn measure(members: &[Member], growths: &[Raw]) -> Self {
        let median = |value: fn(&Summary) -> f32| {
            let mut values: Vec<f32> = members.iter().map(|member| value(&member.summary)).collect();
            f64::from(*values.select_nth_unstable_by(members.len() / 2, f32::total_cmp).1)
        };
        let shortening = (median(|summary| summary.frames / summary.quarter_frames) - 1.0).max(0.25);
        let growth = |view: usize| growths.iter().map(|growth| growth[view]).sum::<f64>() / growths.len() as f64;
        let shares = from_fn(|view| if view == LINE { 0.0 } else { growth(view).exp_m1().max(0.0) / shortening });
        Self { usual_frames: median(|summary| summary.frames), shares }
    }

    pub(super) fn correct(&self, raw: Raw, frames: f32) -> Raw {
        let shortening = (self.usual_frames / f64::from(frames) - 1.0).max(0.0);
        from_fn(|view| raw[view] - (shortening * self.shares[view]).ln_1p())
    }
}
