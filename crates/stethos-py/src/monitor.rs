//! A monitor that owns its detector.

use std::sync::Arc;

use pyo3::prelude::*;
use serde_json::json;
use stethos::{Detector, Heard, Observation};

use crate::arrays::Batch;
use crate::error::OrRaise;
use crate::job::{Cost, Job};
use crate::model::Model;
use crate::verdict::reason_fields;

/// Ctrl-C is heard between pieces of this many samples.
const PIECE: usize = 1 << 16;

type Borrowing<'a> = stethos::Monitor<'a>;

self_cell::self_cell! {
    struct Owning {
        owner: Arc<Detector>,
        #[not_covariant]
        dependent: Borrowing,
    }
}

#[pyclass(module = "stethos._native")]
pub(crate) struct Monitor {
    monitor: Owning,
    /// What an interrupted call has heard waits here for the next one.
    heard: Vec<Observation>,
    cost: Cost,
    threads: Option<usize>,
}

#[pymethods]
impl Monitor {
    #[new]
    fn new(
        py: Python<'_>,
        model: &Model,
        sample_rate: u32,
        section: Option<&str>,
        threads: Option<usize>,
    ) -> PyResult<Self> {
        let start = || {
            Owning::try_new(model.detector.clone(), |detector| stethos::Monitor::new(detector, sample_rate, section))
        };
        let monitor = Job::default().run(py, threads, || start().or_raise())?;
        // An autoencoder takes less for a window than waking a thread does for the pieces that fill it.
        let is_light =
            model.detector.method().starts_with("autoencoder") && model.detector.front_end().denoiser().is_none();
        Ok(Self { monitor, heard: Vec::new(), cost: if is_light { Cost::Light } else { model.cost }, threads })
    }

    fn push(&mut self, py: Python<'_>, samples: Batch<'_>) -> PyResult<Vec<String>> {
        let channels = samples.clips();
        let size = channels.iter().map(|channel| channel.rows()).sum();
        self.call(py, size, |monitor, heard, job| {
            for channel in channels {
                for piece in channel.values().or_raise()?.chunks(PIECE) {
                    job.check()?;
                    monitor.push(piece, |observation| heard.push(observation)).or_raise()?;
                }
            }
            Ok(())
        })
    }

    fn gap(&mut self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.call(py, 0, |monitor, heard, _| monitor.gap(|observation| heard.push(observation)).or_raise())
    }

    fn source_lost(&mut self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.call(py, 0, |monitor, heard, _| monitor.source_lost(|observation| heard.push(observation)).or_raise())
    }

    fn finish(&mut self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.call(py, 0, |monitor, heard, _| monitor.finish(|observation| heard.push(observation)).or_raise())
    }

    fn seconds(&self) -> f64 {
        self.monitor.with_dependent(|_, monitor| monitor.seconds())
    }
}

impl Monitor {
    /// Runs `work` on so many `samples`, and gives each observation as JSON.
    fn call(
        &mut self,
        py: Python<'_>,
        samples: usize,
        work: impl FnOnce(&mut Borrowing<'_>, &mut Vec<Observation>, &Job) -> PyResult<()> + Send,
    ) -> PyResult<Vec<String>> {
        let (job, heard) = (Job::default(), &mut self.heard);
        let owning = &mut self.monitor;
        let work = || owning.with_dependent_mut(|_, monitor| work(monitor, heard, &job));
        job.run_sized(py, self.cost.is_brief(samples), self.threads, work)?;
        Ok(self.heard.drain(..).map(to_json).collect())
    }
}

fn to_json(observation: Observation) -> String {
    let mut fields = json!(observation);
    if let Heard::Alarm { reason: Some(reason), .. } = observation.event {
        fields["reason"] = reason_fields(reason);
    }
    fields.to_string()
}
