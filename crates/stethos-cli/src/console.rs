//! Standard error: progress, notices and failures, and the exit status that they add up to.

use std::error::Error;
use std::fmt::Display;
use std::io::Write;
use std::ops::ControlFlow;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use stethos::{Event, Stage};
pub(crate) use stethos_table::printable;

use crate::hints::hint;

/// Clones share one bar and one status.
#[derive(Clone, Debug)]
pub(crate) struct Console {
    bar: ProgressBar,
    failures: Arc<AtomicUsize>,
    anomaly: Arc<AtomicBool>,
}

impl Console {
    pub(crate) fn new() -> Self {
        let style = ProgressStyle::with_template("{msg:12} {wide_bar} {pos}/{len}, {eta} left");
        let bar = ProgressBar::new(0).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Self { bar, failures: Arc::default(), anomaly: Arc::default() }
    }

    pub(crate) fn note(&self, message: impl Display) {
        self.end_progress();
        // There is nowhere left to report a failure to write here.
        let _ = writeln!(std::io::stderr(), "{}", printable(message));
    }

    /// Reports the faults of a file that was read all the same.
    pub(crate) fn warn(&self, file: Option<&Path>, warnings: &[impl Display]) {
        for (file, warning) in file.into_iter().cycle().zip(warnings) {
            self.note(format_args!("note: {}: {warning}", file.display()));
        }
    }

    /// Reports something that could not be done. The exit status will be 1.
    pub(crate) fn fail(&self, error: &(dyn Error + 'static)) {
        self.failures.fetch_add(1, Relaxed);
        self.note(format_args!("error: {error}{}", hint(error).map(|hint| format!(" ({hint})")).unwrap_or_default()));
    }

    pub(crate) fn failures(&self) -> usize {
        self.failures.load(Relaxed)
    }

    /// Makes the exit status 3, unless something failed.
    pub(crate) fn fail_on_anomaly(&self) {
        self.anomaly.store(true, Relaxed);
    }

    /// The callback for the library's long calls.
    pub(crate) fn listener(&self) -> impl Fn(Event) -> ControlFlow<()> + use<> {
        let console = self.clone();
        move |event| {
            match event {
                Event::Progress { stage, done, total } => console.progress(stage_name(stage), done, total),
                Event::Unusable(error) => console.fail(error),
                Event::Notice(notice) => console.note(format_args!("note: {notice}")),
                _ => {}
            }
            ControlFlow::Continue(())
        }
    }

    /// Works on all items in parallel under a progress bar, and reports those that fail.
    pub(crate) fn each<'a, I: Sync, T: Send>(
        &self,
        doing: &'static str,
        items: &'a [I],
        work: impl Fn(&I) -> Result<T, stethos::Error> + Sync,
    ) -> Vec<(&'a I, T)> {
        let done = AtomicUsize::new(0);
        let work = |item| {
            let result = work(item);
            self.progress(doing, done.fetch_add(1, Relaxed) as u64 + 1, items.len() as u64);
            result
        };
        let results: Vec<_> = items.par_iter().with_max_len(1).map(work).collect();
        self.end_progress();
        items
            .iter()
            .zip(results)
            .filter_map(|(item, result)| Some((item, result.map_err(|error| self.fail(&error)).ok()?)))
            .collect()
    }

    pub(crate) fn finish(self) -> ExitCode {
        self.end_progress();
        ExitCode::from(if self.failures() > 0 { 1 } else { 3 * u8::from(self.anomaly.load(Relaxed)) })
    }

    pub(crate) fn progress(&self, doing: &'static str, done: u64, total: u64) {
        if done == 1 || self.bar.is_finished() || self.bar.length() != Some(total) {
            self.bar.reset();
            self.bar.set_length(total);
            self.bar.set_message(doing);
        }
        self.bar.set_position(done);
    }

    fn end_progress(&self) {
        self.bar.finish_and_clear();
    }
}

fn stage_name(stage: Stage) -> &'static str {
    match stage {
        Stage::Reading => "reading",
        Stage::Mixing => "mixing",
        Stage::Training => "training",
        Stage::Calibrating => "calibrating",
        Stage::Scoring => "scoring",
        _ => "working",
    }
}
