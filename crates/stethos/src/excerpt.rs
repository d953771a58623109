//! Cutting a clip into the stretches that methods see.

use std::ops::Range;

use stethos_features::{LogMel, Spectrogram};

use crate::front_end::Reading;
use crate::{Clip, Error, FrontEnd, Labels, Needs, Result};

/// Shorter clips vary so much that a threshold set on longer ones means nothing for them.
const SHORTEST_SECONDS: f64 = 0.5;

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
    /// which labels are [optional](Labels::Optional) should look at these frames alone.
    pub fn judged(&self) -> Option<&[bool]> {
        self.active().filter(|_| self.labelled_to_score)
    }

    /// The frequencies that a run of bands covers, between the half heights of its outer filters.
    pub fn hertz(&self, bands: Range<usize>) -> Range<f64> {
        let edges = self.plan.band_edges_hz();
        let border = |band: usize| edges[band.min(edges.len() - 2)].midpoint(edges[band.min(edges.len() - 2) + 1]);
        border(bands.start)..border(bands.end)
    }

    /// The clip's section, for a method that [needs](Needs::sections) it.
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

/// How clips are cut. Lengths count frames.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cutter<'a> {
    pub(crate) front_end: &'a FrontEnd,
    pub(crate) needs: Needs,
    pub(crate) window: usize,
    pub(crate) hop: usize,
}

impl Cutter<'_> {
    /// Makes optional labels count, or leaves them be.
    pub(crate) fn running_only(mut self, running_only: bool) -> Self {
        if running_only {
            self.needs.activity = Labels::FitAndScore;
        }
        self
    }

    pub(crate) fn excerpt(&self, clip: &Clip, first_frame: usize, values: Vec<f32>) -> Result<Excerpt> {
        let settings = self.front_end.settings();
        let log_mel = Spectrogram::new(values, settings.bands)?;
        let times = (first_frame..first_frame + log_mel.frames()).map(|frame| frame as f64 * settings.frame_seconds());
        Ok(Excerpt {
            log_mel,
            active: clip.activity().map(|activity| times.map(|time| activity.is_active(time)).collect()),
            section: self.needs.sections.then(|| clip.section().ok_or(Error::MissingSection)).transpose()?,
            labelled_to_score: self.needs.activity == Labels::FitAndScore,
            plan: self.front_end.plan().clone(),
            first_frame,
            clip: clip.clone(),
        })
    }

    /// Hands over a clip of up to two windows whole, and a longer one window by window, holding no
    /// more than that in memory. Where windows overlap, a last one ends with the clip.
    pub(crate) fn cut(&self, clip: &Clip, mut on_excerpt: impl FnMut(Excerpt) -> Result<()>) -> Result<Reading> {
        let settings = self.front_end.settings();
        let (bands, frame_seconds) = (settings.bands, settings.frame_seconds());
        let mut emit = |first_frame, values| on_excerpt(self.excerpt(clip, first_frame, values)?);

        // `held` starts at frame `first`, which is the start of the last window that went out.
        let (mut held, mut first, mut next) = (Vec::with_capacity(self.window * bands), 0, 0);
        let reading = self.front_end.frames(clip, |frames| {
            held.extend_from_slice(frames);
            let end = first + held.len() / bands;
            while end > 2 * self.window && next + self.window <= end {
                held.drain(..(next - first) * bands);
                emit(next, held[..self.window * bands].to_vec())?;
                (first, next) = (next, next + self.hop);
            }
            Ok(())
        })?;
        clip.activity().map(|activity| activity.check_within(reading.seconds)).transpose()?;

        let frames = held.len() / bands;
        if next == 0 {
            let needed = self.needs.frames.max(self.window.min((SHORTEST_SECONDS / frame_seconds) as usize + 1));
            if frames < needed {
                return Err(Error::TooShort { seconds: reading.seconds, needed: (needed - 1) as f64 * frame_seconds });
            }
            held.shrink_to_fit();
            emit(0, held)?;
        } else if self.hop < self.window && frames > self.window {
            emit(first + frames - self.window, held.split_off((frames - self.window) * bands))?;
        }
        Ok(reading)
    }

    /// Like [`Cutter::cut`], but gives what `work` makes of each excerpt. Excerpts that are silent,
    /// or in which the machine is off, are passed over, unless there are no others.
    pub(crate) fn map<T>(&self, clip: &Clip, mut work: impl FnMut(Excerpt) -> Result<T>) -> Result<(Vec<T>, Reading)> {
        let (mut results, mut passed_over, mut silent_windows) = (Vec::new(), None, 0);
        let reading = self.cut(clip, |excerpt| {
            match excerpt.check_signal().and_then(|()| work(excerpt)) {
                Ok(result) => results.push(result),
                Err(error @ (Error::NoSignal | Error::NeverActive { .. })) => {
                    silent_windows += usize::from(matches!(error, Error::NoSignal));
                    passed_over = Some(error);
                }
                Err(error) => return Err(error),
            }
            Ok(())
        })?;
        passed_over.filter(|_| results.is_empty()).map_or(Ok((results, Reading { silent_windows, ..reading })), Err)
    }
}
