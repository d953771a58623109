//! A benchmark, whole or task by task. Tasks, outcomes and failures are JSON.

use std::ops::ControlFlow;
use std::path::PathBuf;

use pyo3::prelude::*;
use stethos::Event;
use stethos::bench::{self, Format, Results, Task};

use crate::denoiser::Denoiser;
use crate::error::OrRaise;
use crate::job::Job;
use crate::json;
use crate::settings::Settings;

/// Mirrors the attributes of `stethos.Benchmark`.
#[derive(FromPyObject)]
struct Grid {
    dataset: PathBuf,
    output: PathBuf,
    methods: Vec<String>,
    seeds: Vec<u64>,
    truth: Option<PathBuf>,
    activity: Option<PathBuf>,
    threads: Option<usize>,
}

/// The results as JSON, text, CSV and Markdown.
type Tables = [String; 4];

#[pyclass(frozen, module = "stethos._native")]
pub(crate) struct Benchmark {
    benchmark: bench::Benchmark,
    job: Job,
    threads: Option<usize>,
}

#[pymethods]
impl Benchmark {
    #[new]
    fn new(py: Python<'_>, description: &Bound<'_, PyAny>, denoiser: Option<&Denoiser>) -> PyResult<Self> {
        let (grid, job) = (description.extract::<Grid>()?, Job::default());
        let (template, threads) = (description.extract::<Settings>()?.builder(denoiser)?, grid.threads);
        let benchmark = job.run(py, threads, || grid.open().or_raise())?;
        let template = template.on_event(listener(&job, &benchmark.tasks()));
        Ok(Self { benchmark: benchmark.settings(template), job, threads })
    }

    fn tasks(&self) -> PyResult<String> {
        json::write(&self.benchmark.tasks())
    }

    fn pending(&self, py: Python<'_>) -> PyResult<String> {
        json::write(&self.call(py, bench::Benchmark::pending)?)
    }

    fn run_task(&self, py: Python<'_>, task: &str) -> PyResult<String> {
        let task = json::read(task)?;
        json::write(&self.call(py, |benchmark| benchmark.run_task(&task))?)
    }

    fn record(&self, py: Python<'_>, outcome: &str) -> PyResult<()> {
        let outcome = json::read(outcome)?;
        self.call(py, |benchmark| benchmark.record(&outcome))
    }

    fn finish(&self, py: Python<'_>, failures: &str) -> PyResult<Tables> {
        let failures = json::read(failures)?;
        self.call(py, |benchmark| benchmark.finish(failures)).map(tables)
    }

    fn run(&self, py: Python<'_>) -> PyResult<Tables> {
        self.call(py, bench::Benchmark::run).map(tables)
    }
}

impl Benchmark {
    fn call<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&bench::Benchmark) -> stethos::Result<T> + Send,
    ) -> PyResult<T> {
        self.job.run(py, self.threads, || work(&self.benchmark).or_raise())
    }
}

impl Grid {
    fn open(self) -> stethos::Result<bench::Benchmark> {
        let mut benchmark = bench::Benchmark::new(self.dataset, self.output)?.seeds(self.seeds);
        benchmark = self.methods.iter().try_fold(benchmark, |benchmark, name| benchmark.method(name))?;
        benchmark = self.truth.into_iter().fold(benchmark, bench::Benchmark::truth);
        self.activity.iter().try_fold(benchmark, |benchmark, log| benchmark.activity(log, Default::default()))
    }
}

fn listener(job: &Job, tasks: &[Task]) -> impl Fn(Event) -> ControlFlow<()> + Send + Sync + use<> {
    let (job, hear) = (job.clone(), job.listener());
    let names: Vec<String> = tasks.iter().map(Task::to_string).collect();
    move |event| match event {
        // That a task begins is no cause for a warning.
        Event::Notice(notice) if names.iter().any(|name| notice.starts_with(name)) => {
            job.log(notice);
            ControlFlow::Continue(())
        }
        other => hear(other),
    }
}

fn tables(results: Results) -> Tables {
    [Format::Json, Format::Text, Format::Csv, Format::Markdown].map(|format| results.table(format))
}
