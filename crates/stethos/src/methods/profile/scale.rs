//! Putting the four raw scores on one scale, and fusing them.

use std::array::from_fn;

/// The logs of the three views' scores, then the height in dB of the tallest new spectral line.
pub(super) type Raw = [f64; 4];

pub(super) const STEADY: usize = 0;
pub(super) const ONSET: usize = 1;
pub(super) const FLUTTER: usize = 2;
pub(super) const LINE: usize = 3;

/// The deviation expected of a log score, and the number of clips that this belief is worth.
const PRIOR: (f64, f64) = (0.7, 2.0);
/// Real backgrounds hold lines up to about this height, in dB; a line counts from there, or from
/// the height that a tenth of the healthy clips reach.
const LEAST_LINE: f64 = 15.0;
const LINE_UNIT: f64 = 3.0;
/// A fault shows in one view, so views are fused by a maximum. This softens it a little.
const SOFTNESS: f64 = 0.5;

#[derive(Clone, Copy, Debug)]
pub(super) struct Scale {
    pub(super) centres: Raw,
    pub(super) units: Raw,
}

impl Scale {
    pub(super) fn standardise(&self, raw: Raw) -> Raw {
        from_fn(|view| (raw[view] - self.centres[view]) / self.units[view])
    }

    pub(super) fn fuse(&self, raw: Raw) -> f64 {
        let scores = self.standardise(raw);
        let peak = scores.into_iter().fold(f64::MIN, f64::max);
        peak + SOFTNESS * scores.iter().map(|score| ((score - peak) / SOFTNESS).exp()).sum::<f64>().ln()
    }
}

/// What a [`Scale`] needs of the held-out raw scores.
pub(super) struct Tally {
    sums: Raw,
    squares: Raw,
    sorted_lines: Vec<f64>,
}

impl Tally {
    pub(super) fn new(held_out: &[Raw]) -> Self {
        let power_sum = |power| from_fn(|view| held_out.iter().map(|raw| raw[view].powi(power)).sum());
        let mut sorted_lines: Vec<f64> = held_out.iter().map(|raw| raw[LINE]).collect();
        sorted_lines.sort_by(f64::total_cmp);
        Self { sums: power_sum(1), squares: power_sum(2), sorted_lines }
    }

    /// The scale from at least two scores. A held-out score is measured on the scale `without` itself,
    /// as a new clip's is.
    pub(super) fn scale(&self, without: Option<Raw>) -> Scale {
        let (count, own) = (self.sorted_lines.len() - usize::from(without.is_some()), without.unwrap_or_default());
        let mut centres: Raw = from_fn(|view| (self.sums[view] - own[view]) / count as f64);
        let mut units: Raw = from_fn(|view| {
            let scatter = self.squares[view] - own[view].powi(2) - count as f64 * centres[view].powi(2);
            ((scatter.max(0.0) + PRIOR.1 * PRIOR.0.powi(2)) / (count as f64 - 1.0 + PRIOR.1)).sqrt()
        });
        // The healthy level of these two scores is the information that their view holds. The poorer
        // view must first reach the richer one's level, so it speaks up only for a large change.
        let richer = centres[STEADY].max(centres[ONSET]);
        (centres[STEADY], centres[ONSET]) = (richer, richer);

        let gap = without.map_or(count, |own| self.sorted_lines.partition_point(|&line| line < own[LINE]));
        let line = |rank: usize| self.sorted_lines[rank + usize::from(rank >= gap)];
        let rank = 0.9 * (count - 1) as f64;
        let (below, above) = (line(rank as usize), line(rank.ceil() as usize));
        (centres[LINE], units[LINE]) = ((below + rank.fract() * (above - below)).max(LEAST_LINE), LINE_UNIT);
        Scale { centres, units }
    }
}
