//! Running the library without the GIL, while Ctrl-C is still heard.

use std::fmt::Display;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use stethos::{Error, Event, Stage};

use crate::error::{OrRaise, StethosError, exception};
use crate::pool;

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
/// So many samples of light work take about a millisecond.
const BRIEF_SAMPLES: usize = 1 << 19;

/// What some work takes for one clip.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cost {
    /// About as long as the log-mel.
    Light,
    Heavy,
}

impl Cost {
    pub(crate) fn is_brief(self, samples: usize) -> bool {
        self == Self::Light && samples <= BRIEF_SAMPLES
    }
}

/// One call into the library. The pool's threads leave messages here, and only the caller's touches Python.
#[derive(Clone, Default)]
pub(crate) struct Job {
    inbox: Arc<Mutex<Inbox>>,
    skips_unusable: bool,
    on_progress: Option<Arc<Py<PyAny>>>,
}

#[derive(Default)]
struct Inbox {
    /// Why the work must stop. It is raised in place of the result.
    stop: Option<PyErr>,
    progress: Option<(Stage, u64, u64)>,
    notices: Vec<String>,
    log: Vec<String>,
    skipped: Vec<PyErr>,
}

impl Job {
    pub(crate) fn new(skips_unusable: bool, on_progress: Option<Py<PyAny>>) -> Self {
        Self { skips_unusable, on_progress: on_progress.map(Arc::new), ..Self::default() }
    }

    /// Runs `work` on a pool, and waits for it.
    pub(crate) fn run<T: Send>(
        &self,
        py: Python<'_>,
        threads: Option<usize>,
        work: impl FnOnce() -> PyResult<T> + Send,
    ) -> PyResult<T> {
        let (pool, mut result) = (pool::get(py, threads)?, None);
        py.detach(|| {
            let (working, finished) = mpsc::channel::<()>();
            pool.in_place_scope(|scope| {
                scope.spawn(|_| {
                    let _until_done = working;
                    result = Some(work());
                });
                while finished.recv_timeout(SIGNAL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    Python::try_attach(|py| self.attend(py));
                }
            });
        });
        self.finish(py, result.unwrap_or_else(|| Err(StethosError::new_err("the work ended without a result"))))
    }

    /// Like [`Job::run`], but brief work stays on the caller's thread, since waking another would add much to it.
    pub(crate) fn run_sized<T: Send>(
        &self,
        py: Python<'_>,
        is_brief: bool,
        threads: Option<usize>,
        work: impl FnOnce() -> PyResult<T> + Send,
    ) -> PyResult<T> {
        if is_brief && pool::adopt_caller() { self.finish(py, py.detach(work)) } else { self.run(py, threads, work) }
    }

    /// The callback for the library.
    pub(crate) fn listener(&self) -> impl Fn(Event) -> ControlFlow<()> + Send + Sync + use<> {
        let job = self.clone();
        move |event| {
            match event {
                Event::Progress { stage, done, total } => job.inbox().progress = Some((stage, done, total)),
                Event::Unusable(error) => job.reject(exception(error)),
                Event::Notice(notice) => job.inbox().notices.push(notice.to_owned()),
                _ => {}
            }
            if job.check().is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        }
    }

    /// Fails once the work must stop.
    pub(crate) fn check(&self) -> PyResult<()> {
        if self.inbox().stop.is_some() { Err(Error::Cancelled).or_raise() } else { Ok(()) }
    }

    /// A clip cannot be used, which is a warning or the end of the job.
    pub(crate) fn reject(&self, error: PyErr) {
        if self.skips_unusable { self.inbox().skipped.push(error) } else { self.stop(error) }
    }

    pub(crate) fn warn(&self, file: Option<&Path>, warnings: &[impl Display]) {
        let name = || file.map(|file| format!("{}: ", file.display())).unwrap_or_default();
        self.inbox().notices.extend(warnings.iter().map(|warning| format!("{}{warning}", name())));
    }

    pub(crate) fn log(&self, line: &str) {
        self.inbox().log.push(line.to_owned());
    }

    fn stop(&self, reason: PyErr) {
        self.inbox().stop.get_or_insert(reason);
    }

    fn inbox(&self) -> MutexGuard<'_, Inbox> {
        self.inbox.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn attend(&self, py: Python<'_>) {
        if self.check().is_ok()
            && let Err(error) = py.check_signals().and_then(|()| self.deliver(py))
        {
            self.stop(error);
        }
    }

    fn deliver(&self, py: Python<'_>) -> PyResult<()> {
        let mut inbox = self.inbox();
        let (progress, mut notices) = (inbox.progress.take(), std::mem::take(&mut inbox.notices));
        let (skipped, log) = (std::mem::take(&mut inbox.skipped), std::mem::take(&mut inbox.log));
        drop(inbox);
        for line in log {
            py.import("logging")?.call_method1("getLogger", ("stethos",))?.call_method1("info", (line,))?;
        }
        notices.extend(skipped.iter().map(|error| format!("skipped: {}", error.value(py))));
        for notice in notices {
            py.import("stethos.errors")?.call_method1("warn", (notice,))?;
        }
        if let Some((callback, (stage, done, total))) = self.on_progress.as_ref().zip(progress) {
            callback.call1(py, (format!("{stage:?}").to_lowercase(), done, total))?;
        }
        Ok(())
    }

    fn finish<T>(&self, py: Python<'_>, result: PyResult<T>) -> PyResult<T> {
        let stop = self.inbox().stop.take();
        stop.map_or_else(|| self.deliver(py).and(result), Err)
    }
}
