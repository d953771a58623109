//! Fitting a profile by folds, scoring with it, and storing it.

use std::array::from_fn;
use std::sync::{Arc, LazyLock, OnceLock};

use rayon::prelude::*;
use stethos_features::{Pooling, Views};
use stethos_outliers::{LevelGaussian, Locator, Probes};

use super::gaussians::{Gaussians, Residuals, raw_scores};
use super::scale::{Raw, Scale, Tally};
use super::shortness::Shortness;
use super::summary::Summary;
use crate::fit::folds;
use crate::{Error, HeldOut, Result, State};

/// The summaries that a model keeps for later updates: 3.5 MB.
const KEPT_MEMBERS: usize = 1000;
/// The clips on which the effect of shortness is measured.
const MEASURED_QUARTERS: usize = 200;
const VIEWS: [&str; 3] = ["steady", "onset", "flutter"];

/// A healthy excerpt in a profile.
#[derive(Clone, Debug)]
pub(super) struct Member {
    pub(super) summary: Arc<Summary>,
    /// Members of one recording share a number, and lie side by side.
    pub(super) group: usize,
    /// How many times it counts.
    pub(super) weight: usize,
}

type Unpack = Box<dyn FnOnce() -> Vec<Member> + Send>;

#[derive(Debug)]
pub struct Model {
    gaussians: Gaussians,
    probes: Probes,
    shortness: Shortness,
    scale: Scale,
    /// A loaded model unpacks them only for an update, since that would slow the start of every score.
    members: LazyLock<Vec<Member>, Unpack>,
    /// Each member's score under Gaussians that had not seen it. A loaded model has none.
    held_out: Vec<f64>,
    /// For the steady and onset views. Only a reason needs them.
    locators: [OnceLock<Option<Locator>>; 2],
}

pub(super) struct Comparison {
    pub(super) score: f64,
    /// The four standardised scores.
    pub(super) parts: Raw,
    pub(super) is_narrowed: bool,
}

impl Model {
    pub(super) fn fit(members: Vec<Member>) -> Result<Self> {
        Self::fit_in_folds(members, folds::MOST)
    }

    pub(super) fn fit_in_folds(members: Vec<Member>, folds: usize) -> Result<Self> {
        let [first, _, ..] = &members[..] else {
            return Err(Error::TooFewClips { found: members.len(), needed: 2 });
        };
        let probes = Probes::new(first.summary.whole.steady.len());
        let count = folds.min(members.len());
        let assignment = folds::assign(members.chunk_by(|a, b| a.group == b.group).map(<[_]>::len), count);
        // Nothing is in the fold after the last, so the fit without it is the final one.
        let without = |fold: usize| {
            let others = members.iter().zip(&assignment).filter(|(_, own)| **own != fold);
            Gaussians::fit(
                &others
                    .flat_map(|(member, _)| std::iter::repeat_n(&*member.summary, member.weight))
                    .collect::<Vec<_>>(),
            )
        };
        let mut fits = (0..count + 1).into_par_iter().with_max_len(1).map(without).collect::<Result<Vec<_>>>()?;

        let raw = |index: usize, views| {
            let mut residuals = Residuals::default();
            fits[assignment[index]].compare(views, None, &mut residuals);
            raw_scores(&residuals, &probes)
        };
        let raws: Vec<Raw> =
            members.par_iter().enumerate().map(|(index, member)| raw(index, &member.summary.whole)).collect();
        let growth = |index: usize| {
            let quarter = raw(index, &members[index].summary.quarter);
            from_fn(|view| quarter[view] - raws[index][view])
        };
        let growths: Vec<Raw> =
            (0..members.len()).into_par_iter().step_by(members.len().div_ceil(MEASURED_QUARTERS)).map(growth).collect();
        let shortness = Shortness::measure(&members, &growths);

        let raws: Vec<Raw> =
            raws.iter().zip(&members).map(|(&raw, member)| shortness.correct(raw, member.summary.frames)).collect();
        let weighted = raws.iter().zip(&members).flat_map(|(&raw, member)| std::iter::repeat_n(raw, member.weight));
        let tally = Tally::new(&weighted.collect::<Vec<_>>());
        let held_out = raws.iter().map(|&raw| tally.scale(Some(raw)).fuse(raw)).collect();
        let (gaussians, scale) = (fits.swap_remove(count), tally.scale(None));
        let members = LazyLock::<_, Unpack>::new(Box::new(|| members));
        Ok(Self { gaussians, probes, shortness, scale, members, held_out, locators: Default::default() })
    }

    pub(super) fn members(&self) -> &[Member] {
        &self.members
    }

    pub(super) fn member_scores(&self) -> &[f64] {
        &self.held_out
    }

    pub(super) fn held_out(&self) -> Option<HeldOut> {
        let weighted = self
            .held_out
            .iter()
            .zip(self.members())
            .flat_map(|(&score, member)| std::iter::repeat_n(score, member.weight));
        (!self.held_out.is_empty()).then(|| HeldOut { scores: weighted.collect(), excerpts: self.members.len() })
    }

    /// Sets a clip against the profile, leaving out the bands from `low_pass` on if they were emptied.
    pub(super) fn compare(
        &self,
        views: &Views,
        frames: f32,
        low_pass: Option<usize>,
        residuals: &mut Residuals,
    ) -> Comparison {
        let is_narrowed = self.gaussians.compare(views, low_pass, residuals);
        let raw = self.shortness.correct(raw_scores(residuals, &self.probes), frames);
        Comparison { score: self.scale.fuse(raw), parts: self.scale.standardise(raw), is_narrowed }
    }

    pub(super) fn locator(&self, view: usize) -> Option<&Locator> {
        self.locators.get(view)?.get_or_init(|| self.probes.locator(&self.gaussians.0[view])).as_ref()
    }

    /// Keeps every member that an update weighted, and an even sample of the others.
    pub(super) fn save(&self) -> State {
        let (total, mut seen) = (self.members.iter().filter(|member| member.weight == 1).count(), 0);
        let is_kept = |member: &&Member| {
            seen += usize::from(member.weight == 1);
            member.weight > 1 || seen * KEPT_MEMBERS / total > (seen - 1) * KEPT_MEMBERS / total
        };
        let kept: Vec<&Member> = self.members.iter().filter(is_kept).collect();
        let state = State::default()
            .with_f64s("centres", self.scale.centres)
            .with_f64s("units", self.scale.units)
            .with_f64s("usual_frames", [self.shortness.usual_frames])
            .with_f64s("chance_shares", self.shortness.shares)
            .with_f32s("summaries", kept.iter().flat_map(|member| member.summary.values()).collect::<Vec<_>>())
            .with_f64s(
                "groups_and_weights",
                kept.iter().flat_map(|member| [member.group as f64, member.weight as f64]).collect::<Vec<_>>(),
            );
        VIEWS
            .iter()
            .zip(&self.gaussians.0)
            .fold(state, |state, (name, gaussian)| state.with_f64s(name, gaussian.parts()))
    }

    pub(super) fn load(state: &State, bands: usize) -> Result<Self> {
        let lengths = Pooling::view_lengths(bands);
        let gaussian =
            |view: usize| Ok::<_, Error>(LevelGaussian::from_parts(state.f64s(VIEWS[view])?, lengths[view])?);
        state.f32s("summaries").and(state.f64s("groups_and_weights"))?;
        let stored = state.clone();
        let [usual_frames] = state.numbers("usual_frames")?;
        Ok(Self {
            gaussians: Gaussians([gaussian(0)?, gaussian(1)?, gaussian(2)?]),
            probes: Probes::new(lengths[0]),
            shortness: Shortness { usual_frames, shares: state.numbers("chance_shares")? },
            scale: Scale { centres: state.numbers("centres")?, units: state.numbers("units")? },
            members: LazyLock::new(Box::new(move || unpack(&stored, bands).unwrap_or_default())),
            held_out: Vec::new(),
            locators: Default::default(),
        })
    }
}

fn unpack(state: &State, bands: usize) -> Result<Vec<Member>> {
    let member = |(values, &[group, weight]): (&[f32], &[f64; 2])| Member {
        summary: Summary::from_values(values, bands).into(),
        group: group as u32 as usize,
        weight: (weight as usize).clamp(1, KEPT_MEMBERS),
    };
    let summaries = state.f32s("summaries")?.chunks_exact(Summary::length(bands));
    Ok(summaries.zip(state.f64s("groups_and_weights")?.as_chunks().0).map(member).collect())
}
