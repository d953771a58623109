//! Cutting a clip into excerpts, and working on them side by side.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};

use stethos_features::Spectrogram;

use super::{Excerpt, Overlap};
use crate::front_end::Reading;
use crate::{Clip, Error, FrontEnd, Labels, Needs, Result};

/// Shorter clips vary so much that a threshold set on longer ones means nothing for them.
const SHORTEST_SECONDS: f64 = 0.5;
/// The length of a [`Run`], in windows. Longer runs repeat less of a network's work, and take more memory.
const RUN_WINDOWS: usize = 12;
/// More runs at once would take memory, and the reading could not feed them.
const MOST_WAITING_RUNS: usize = 8;

/// How clips are cut. Lengths count frames.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cutter<'a> {
    pub(crate) front_end: &'a FrontEnd,
    pub(crate) needs: Needs,
    pub(crate) window: usize,
    pub(crate) hop: usize,
}

/// Neighbouring excerpts, which one thread works through.
struct Run {
    first_frame: usize,
    values: Vec<f32>,
    /// The windows, in frames from the run's start. With none, the run is one whole clip.
    starts: Vec<usize>,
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
            overlap: None,
        })
    }

    /// Hands over a clip of up to two windows whole, and a longer one window by window, holding few
    /// of them in memory. Where windows overlap, a last one ends with the clip.
    pub(crate) fn cut(&self, clip: &Clip, mut on_excerpt: impl FnMut(Excerpt) -> Result<()>) -> Result<Reading> {
        self.runs(clip, |run| self.excerpts(clip, run, &mut on_excerpt))
    }

    /// Like [`Cutter::cut`], but gives what `work` makes of each excerpt. Excerpts that are silent,
    /// or in which the machine is off, are passed over, unless there are no others.
    pub(crate) fn map<T: Send>(
        &self,
        clip: &Clip,
        work: impl Fn(Excerpt) -> Result<T> + Sync,
    ) -> Result<(Vec<T>, Reading)> {
        let (mut results, mut passed_over, mut silences) = (Vec::new(), None, Vec::new());
        let (outcomes, reading) = self.map_runs(clip, |run| {
            let mut outcomes = Vec::new();
            self.excerpts(clip, run, |excerpt| {
                match excerpt.check_signal().and_then(|()| work(excerpt)) {
                    Err(error) if !matches!(error, Error::NoSignal | Error::NeverActive { .. }) => return Err(error),
                    outcome => outcomes.push(outcome),
                }
                Ok(())
            })?;
            Ok(outcomes)
        })?;
        for outcome in outcomes.into_iter().flatten() {
            silences.extend(matches!(outcome, Err(Error::NoSignal)).then_some(results.len()));
            results.extend(outcome.map_err(|error| passed_over = Some(error)));
        }
        passed_over.filter(|_| results.is_empty()).map_or(Ok((results, Reading { silences, ..reading })), Err)
    }

    /// Other threads take the runs while this one reads on. When they lag, it does a run itself.
    fn map_runs<T: Send>(&self, clip: &Clip, work: impl Fn(Run) -> Result<T> + Sync) -> Result<(Vec<T>, Reading)> {
        let (waiting, has_failed, (sender, receiver)) = (AtomicUsize::new(0), AtomicBool::new(false), mpsc::channel());
        let work = |run: Run| {
            let (place, outcome) = (run.first_frame, work(run));
            has_failed.fetch_or(outcome.is_err(), Relaxed);
            drop(sender.send((place, outcome)));
        };
        let most_waiting = (2 * (rayon::current_num_threads() - 1)).min(MOST_WAITING_RUNS);
        let reading = rayon::in_place_scope(|scope| {
            self.runs(clip, |run| {
                if run.starts.is_empty() || waiting.load(Relaxed) >= most_waiting {
                    work(run);
                } else {
                    waiting.fetch_add(1, Relaxed);
                    scope.spawn(|_| {
                        work(run);
                        waiting.fetch_sub(1, Relaxed);
                    });
                }
                // The run's own error is the one that is returned below.
                if has_failed.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
            })
        });
        let mut outcomes: Vec<_> = receiver.try_iter().collect();
        outcomes.sort_by_key(|(place, _)| *place);
        Ok((outcomes.into_iter().map(|(_, outcome)| outcome).collect::<Result<_>>()?, reading?))
    }

    fn excerpts(&self, clip: &Clip, run: Run, mut on_excerpt: impl FnMut(Excerpt) -> Result<()>) -> Result<()> {
        if run.starts.is_empty() {
            return on_excerpt(self.excerpt(clip, 0, run.values)?);
        }
        let (bands, overlap) =
            (self.front_end.settings().bands, (self.hop < self.window).then(Arc::<Overlap>::default));
        run.starts.iter().try_for_each(|start| {
            let values = run.values[start * bands..][..self.window * bands].to_vec();
            on_excerpt(Excerpt { overlap: overlap.clone(), ..self.excerpt(clip, run.first_frame + start, values)? })
        })
    }

    fn runs(&self, clip: &Clip, mut on_run: impl FnMut(Run) -> Result<()>) -> Result<Reading> {
        let settings = self.front_end.settings();
        let (bands, frame_seconds) = (settings.bands, settings.frame_seconds());
        let starts_within = |frames: usize| (0..=frames - self.window).step_by(self.hop).collect::<Vec<_>>();
        let starts = starts_within(RUN_WINDOWS * self.window);
        let (advance, length) = (starts.len() * self.hop, (starts.len() - 1) * self.hop + self.window);

        // `held` starts at frame `first`. A run goes out only when the next has a whole window.
        let (mut held, mut first) = (Vec::with_capacity(self.window * bands), 0);
        let reading = self.front_end.frames(clip, |frames| {
            held.extend_from_slice(frames);
            while held.len() >= (advance + self.window) * bands {
                on_run(Run { first_frame: first, values: held[..length * bands].to_vec(), starts: starts.clone() })?;
                held.drain(..advance * bands);
                first += advance;
            }
            Ok(())
        })?;
        clip.activity().map(|activity| activity.check_within(reading.seconds)).transpose()?;

        let (frames, mut starts) = (held.len() / bands, Vec::new());
        if first == 0 && frames <= 2 * self.window {
            let needed = self.needs.frames.max(self.window.min((SHORTEST_SECONDS / frame_seconds) as usize + 1));
            if frames < needed {
                return Err(Error::TooShort { seconds: reading.seconds, needed: (needed - 1) as f64 * frame_seconds });
            }
            held.shrink_to_fit();
        } else {
            starts = starts_within(frames);
            starts.extend(Some(frames - self.window).filter(|last| self.hop < self.window && last % self.hop != 0));
        }
        on_run(Run { first_frame: first, values: held, starts })?;
        Ok(reading)
    }
}
