//! A fitted detector. It never changes, so threads and monitors share it without a lock.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use serde_json::{Value, json};
use stethos::{Channel, Detector, DetectorBuilder, Error, methods};

use crate::clips::{self, Clips, Pending, Spans};
use crate::denoiser::Denoiser;
use crate::error::{OrRaise, value_or_exception};
use crate::job::{Cost, Job};
use crate::settings::Settings;
use crate::verdict::Verdict;

/// What `stethos.Detector` has beside its [`Settings`].
#[derive(FromPyObject)]
struct Choices {
    method: String,
    seed: u64,
    checkpoint: Option<PathBuf>,
}

#[pyclass(frozen, module = "stethos._native")]
pub(crate) struct Model {
    pub(crate) detector: Arc<Detector>,
    pub(crate) cost: Cost,
}

impl From<Detector> for Model {
    fn from(detector: Detector) -> Self {
        let is_light = detector.method() == methods::DEFAULT && detector.front_end().denoiser().is_none();
        Self { detector: Arc::new(detector), cost: if is_light { Cost::Light } else { Cost::Heavy } }
    }
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn fit(
        py: Python<'_>,
        clips: Clips<'_>,
        detector: &Bound<'_, PyAny>,
        denoiser: Option<&Denoiser>,
        skip_unusable: bool,
        progress: Option<Py<PyAny>>,
        threads: Option<usize>,
    ) -> PyResult<Self> {
        let (job, clips) = (Job::new(skip_unusable, progress), clips.pending());
        let Choices { method, seed, checkpoint } = detector.extract()?;
        let builder = detector.extract::<Settings>()?.builder(denoiser)?.method(method.as_str()).seed(seed);
        let builder = checkpoint.into_iter().fold(builder, DetectorBuilder::checkpoint);
        // The job decides what an unusable clip means.
        let builder = builder.skip_unusable(true).on_event(job.listener());
        job.run(py, threads, || builder.fit(clips::usable(clips, &job)?).map(Self::from).or_raise())
    }

    fn updated(&self, py: Python<'_>, clips: Clips<'_>, skip_unusable: bool, threads: Option<usize>) -> PyResult<Self> {
        let (job, clips) = (Job::new(skip_unusable, None), clips.pending());
        job.run(py, threads, || {
            let mut copy = Detector::from_bytes(&self.detector.to_bytes().or_raise()?).or_raise()?;
            copy.update_with(clips::usable(clips, &job)?, job.listener()).or_raise()?;
            Ok(copy.into())
        })
    }

    /// A verdict or an exception for each clip.
    fn score<'py>(
        &self,
        py: Python<'py>,
        clips: Clips<'_>,
        threads: Option<usize>,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let job = Job::default();
        let verdicts = clips.map(py, &job, self.cost, threads, |clip| self.judge(clip, &job));
        verdicts?.into_iter().map(|verdict| value_or_exception(py, verdict)).collect()
    }

    fn activity(&self, py: Python<'_>, clips: Clips<'_>, threads: Option<usize>) -> PyResult<Vec<Spans>> {
        let detect = |clip: Pending| Ok(clips::spans(&self.detector.activity(&clip.into_clip()?).or_raise()?));
        clips.map(py, &Job::default(), Cost::Heavy, threads, detect)?.into_iter().collect()
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf, threads: Option<usize>) -> PyResult<Self> {
        Job::default().run(py, threads, || Detector::load(path).map(Self::from).or_raise())
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.detector.save(path).or_raise())
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, data: &[u8], threads: Option<usize>) -> PyResult<Self> {
        Job::default().run(py, threads, || Detector::from_bytes(data).map(Self::from).or_raise())
    }

    fn to_bytes(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        py.detach(|| self.detector.to_bytes().or_raise())
    }

    fn denoiser(&self) -> Option<Denoiser> {
        self.detector.front_end().denoiser().cloned().map(Denoiser)
    }

    /// What the model's file says about it, as JSON.
    fn describe(&self) -> String {
        let (detector, front_end) = (&self.detector, self.detector.front_end());
        let channel = match front_end.channel() {
            Channel::Index(index) => json!(index),
            Channel::Mean => json!("mean"),
        };
        let description = json!({
            "settings": {
                "method": detector.method(),
                "seed": detector.seed(),
                "sample_rate": front_end.settings().sample_rate,
                "bands": front_end.settings().bands,
                "channel": channel,
            },
            "window_seconds": detector.window_seconds(),
            "calibrations": detector.calibrations().map(|pair| json!(pair)).collect::<Value>(),
        });
        description.to_string()
    }
}

impl Model {
    fn judge(&self, clip: Pending<'_>, job: &Job) -> PyResult<Verdict> {
        let clip = clip.into_clip()?;
        let mut verdicts = self.detector.score_all_with(std::slice::from_ref(&clip), job.listener()).or_raise()?;
        let verdict = verdicts.pop().unwrap_or(Err(Error::Cancelled)).or_raise()?;
        job.warn(clip.path(), &verdict.warnings);
        Ok(Verdict(verdict))
    }
}
