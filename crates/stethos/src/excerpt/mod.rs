//! The stretches of a clip that methods see.

mod cutter;
mod overlap;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use cutter::Cutter;
pub(crate) use overlap::Overlap;
use stethos_features::{LogMel, Spectrogram};

use crate::{Clip, Error, Result};

/// What a method sees: a whole short clip, or one window of a long one.
#[derive(Debug)]
pub struct Excerpt {
    log_mel: Spectrogram,
    active: Option<Vec<bool>>,
    section: Option<String>,
    labelled_to_score: bool,
    plan: LogMel,
    pub(crate) first_frame: usize,
    pub(crate) clip: Clip,
    /// Shared with its neighbours, where excerpts overlap.
    pub(crate) overlap: Option<Arc<Overlap>>,
}

impl Excerpt {
    /// The levels in dB, frames × bands.
    pub fn log_mel(&self) -> &Spectrogram {
        &self.log_mel
    }

    /// For each frame, whether the machine ran; `None` if that is not known.
    pub fn active(&self) -> Option<&[bool]> {
        self.active.as_deref()
    }

    /// Like [`Excerpt::active`], but only where labels will be there in scoring too. A method for
    /// which labels are [optional](crate::Labels::Optional) should look at these frames alone.
    pub fn judged(&self) -> Option<&[bool]> {
        self.active().filter(|_| self.labelled_to_score)
    }

    /// The frequencies that a run of bands covers, between the half heights of its outer filters.
    pub fn hertz(&self, bands: Range<usize>) -> Range<f64> {
        let edges = self.plan.band_edges_hz();
        let border = |band: usize| edges[band.min(edges.len() - 2)].midpoint(edges[band.min(edges.len() - 2) + 1]);
        border(bands.start)..border(bands.end)
    }

    /// The clip's section, for a method that [needs](crate::Needs::sections) it.
    pub fn section(&self) -> Option<&str> {
        self.section.as_deref()
    }

    /// The time from one frame to the next.
    pub fn frame_seconds(&self) -> f64 {
        self.plan.settings().frame_seconds()
    }

    /// Where the excerpt lies in its clip, from its first frame's centre to its last one's.
    pub fn seconds(&self) -> Range<f64> {
        let time = |frame: usize| (self.first_frame + frame) as f64 * self.frame_seconds();
        time(0)..time(self.log_mel.frames() - 1)
    }

    /// Moves an excerpt without labels to another place in its clip.
    pub(crate) fn refill(&mut self, first_frame: usize, values: &[f32]) -> Result<()> {
        self.first_frame = first_frame;
        Ok(self.log_mel.refill(values)?)
    }

    /// Names the excerpt for a person.
    pub(crate) fn place(&self) -> String {
        let name = self.clip.path().map_or_else(|| "a clip".to_owned(), |path| path.display().to_string());
        format!("{name} ({:.0} to {:.0} s)", self.seconds().start, self.seconds().end)
    }

    pub(crate) fn check_signal(&self) -> Result<()> {
        if Spectrogram::is_silence(self.log_mel.values()) { Err(Error::NoSignal) } else { Ok(()) }
    }
}
