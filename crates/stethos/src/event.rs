use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use stethos_audio::Warning;

use crate::front_end::Reading;
use crate::{Clip, Error, Result};

/// What happens during a long call. Events may come from any thread of the pool.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A stage has come so far.
    Progress {
        /// What is being done.
        stage: Stage,
        /// Units of work done.
        done: u64,
        /// Units of work in all.
        total: u64,
    },
    /// A clip cannot be used. The call goes on without it only if it was told to skip such clips.
    Unusable(&'a Error),
    /// Something that a person should know, in a sentence.
    Notice(&'a str),
}

/// A part of a long call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Decoding clips and taking their features.
    Reading,
    /// Mixing clips of different sections.
    Mixing,
    /// Training a network.
    Training,
    /// Running a trained network over healthy clips.
    Embedding,
    /// Scoring healthy clips to set the threshold.
    Calibrating,
    /// Judging clips.
    Scoring,
}

type Callback = dyn Fn(Event) -> ControlFlow<()> + Send + Sync;

/// The caller's callback, if there is one, and its wish about clips that cannot be used.
#[derive(Clone, Default)]
pub(crate) struct Listener {
    callback: Option<Arc<Callback>>,
    skips_unusable: bool,
}

impl Listener {
    pub(crate) fn calling(self, callback: impl Fn(Event) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self { callback: Some(Arc::new(callback)), ..self }
    }

    pub(crate) fn skipping(self, skips_unusable: bool) -> Self {
        Self { skips_unusable, ..self }
    }

    /// For work that repeats other work: progress and cancelling go through, and nothing else.
    pub(crate) fn quiet(&self) -> Self {
        let listener = self.clone();
        Self::default().skipping(true).calling(move |event| match (event, &listener.callback) {
            (Event::Progress { .. }, Some(callback)) => callback(event),
            _ => ControlFlow::Continue(()),
        })
    }

    pub(crate) fn tell(&self, event: Event) -> Result<()> {
        let stops = self.callback.as_ref().is_some_and(|callback| callback(event).is_break());
        if stops { Err(Error::Cancelled) } else { Ok(()) }
    }

    pub(crate) fn notice(&self, notice: impl fmt::Display) -> Result<()> {
        self.tell(Event::Notice(&notice.to_string()))
    }

    /// Reports the faults of a clip that was read all the same.
    pub(crate) fn warn(&self, clip: &Clip, warnings: &[Warning]) -> Result<()> {
        let name = || clip.path().map(|path| format!("{}: ", path.display())).unwrap_or_default();
        warnings.iter().try_for_each(|warning| self.notice(format_args!("{}{warning}", name())))
    }

    #[cfg(feature = "networks")]
    pub(crate) fn watch(&self, progress: stethos_nn::Progress) -> ControlFlow<()> {
        let event = Event::Progress { stage: Stage::Training, done: progress.step, total: progress.steps };
        self.callback.as_ref().map_or(ControlFlow::Continue(()), |callback| callback(event))
    }

    /// Reads `clips` in parallel, then reports their faults in order.
    pub(crate) fn read<T: Send>(
        &self,
        clips: &[Clip],
        read: impl Fn(&Clip) -> Result<(T, Reading)> + Sync,
    ) -> Result<Vec<T>> {
        let mut usable = Vec::with_capacity(clips.len());
        for (clip, result) in clips.iter().zip(self.map(Stage::Reading, clips, |clip| Ok(read(clip)))?) {
            match result.map_err(|error| clip.blame(error)) {
                Ok((value, reading)) => {
                    self.warn(clip, &reading.warnings)?;
                    usable.push(value);
                }
                Err(error) if self.skips_unusable => self.tell(Event::Unusable(&error))?,
                Err(error) => return Err(error),
            }
        }
        Ok(usable)
    }

    /// Maps `items` in parallel and in order, reporting progress.
    pub(crate) fn map<I: Sync, T: Send>(
        &self,
        stage: Stage,
        items: &[I],
        work: impl Fn(&I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let (done, total) = (AtomicU64::new(0), items.len() as u64);
        let each = |item| {
            let result = work(item)?;
            self.tell(Event::Progress { stage, done: done.fetch_add(1, Ordering::Relaxed) + 1, total })?;
            Ok(result)
        };
        items.par_iter().with_max_len(1).map(each).collect()
    }
}

impl fmt::Debug for Listener {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Listener").finish_non_exhaustive()
    }
}
