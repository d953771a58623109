//! Finding faulty clips among the healthy ones.

use rayon::prelude::*;
use stethos_outliers::Standardiser;

use super::model::{Member, Model};
use super::summary::Summary;
use crate::{Event, Result, Training};

/// With fewer clips than this, an odd one cannot be told from a rare mode.
const FEWEST_CLIPS: usize = 10;
/// Half of this many clips judges nearly as well as all, so the search spares itself ten folds.
const PLENTY: usize = 600;
const ROUNDS: usize = 2;
/// Deviations above the usual score from which a clip is named, and from which it is left out.
const SUSPECT: f64 = 4.0;
const FAR: f64 = 6.0;
/// More far clips than this are a way of running, not a slip.
const MOST_LEFT_OUT: usize = 8;
const MOST_NAMED: usize = 10;

/// Fits a profile, names the members that look unlike the rest, and leaves out a few that lie far beyond.
pub(super) fn fit_without_far_ones<'a>(
    members: Vec<Member>,
    name: impl Fn(usize) -> &'a str,
    training: &Training,
) -> Result<Model> {
    let model = Model::fit(members)?;
    if model.members().len() < FEWEST_CLIPS {
        return Ok(model);
    }
    let suspects = suspects(&model)?;
    let far = suspects.iter().filter(|&&(_, excess)| excess > FAR).count();
    let left_out = if far > MOST_LEFT_OUT.min(model.members().len() / 5) { 0 } else { far };
    for (rank, &(index, _)) in suspects.iter().enumerate().take(MOST_NAMED) {
        let fate = if rank < left_out {
            "is far from all the others, and was left out"
        } else {
            "is unlike the others; check that it is healthy"
        };
        training.report(Event::Notice(&format!("{} {fate}", name(index))))?;
    }
    if left_out == 0 {
        return Ok(model);
    }
    Model::fit(without(model.members(), suspects[..left_out].iter().map(|&(index, _)| index)).1)
}

/// The suspects, worst first, each with the deviations by which it exceeds the usual score.
///
/// Like faults vouch for each other, so the worst fifth is judged by the rest alone.
fn suspects(model: &Model) -> Result<Vec<(usize, f64)>> {
    let members = model.members();
    let mut scores = model.member_scores().to_vec();
    let worst_first = |scores: &[f64]| {
        let mut order: Vec<usize> = (0..scores.len()).collect();
        order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        order.into_iter()
    };
    let mut usual = Standardiser::fit(&scores, 0.0)?;
    for _ in 0..ROUNDS {
        let worst: Vec<usize> = worst_first(&scores).take(members.len() / 5).collect();
        let (kept, core) = without(members, worst.iter().copied());
        let core = if kept.len() < PLENTY { Model::fit(core) } else { Model::fit_in_folds(core, 2) }?;
        let judge =
            |summary: &Summary| core.compare(&summary.whole, summary.frames, None, &mut Default::default()).score;
        let judged: Vec<f64> = worst.par_iter().map(|&index| judge(&members[index].summary)).collect();
        for (&index, &score) in kept.iter().zip(core.member_scores()).chain(worst.iter().zip(&judged)) {
            scores[index] = score;
        }
        usual = Standardiser::fit(core.member_scores(), 0.0)?;
    }
    let excesses = worst_first(&scores).map(|index| (index, (scores[index] - usual.mean()) / usual.scale().max(1.0)));
    Ok(excesses.take_while(|&(_, excess)| excess > SUSPECT).collect())
}

/// The other members, with their positions.
fn without(members: &[Member], positions: impl Iterator<Item = usize>) -> (Vec<usize>, Vec<Member>) {
    let positions: std::collections::HashSet<usize> = positions.collect();
    members.iter().cloned().enumerate().filter(|(index, _)| !positions.contains(index)).unzip()
}
