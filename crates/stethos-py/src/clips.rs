//! From Python's description of some clips to the library's [`Clip`]s.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use pyo3::exceptions::PyBaseException;
use pyo3::prelude::*;
use pyo3::types::PyString;
use rayon::prelude::*;
use stethos::audio::Audio;
use stethos::{Activity, ActivityLog, Clip, Spectrogram};

use crate::arrays::{Batch, Matrix};
use crate::error::{OrRaise, exception, value_or_exception};
use crate::job::{Cost, Job};

pub(crate) type Spans = Vec<(f64, f64)>;

/// Mirrors `stethos._clips.Clips`.
#[derive(FromPyObject)]
pub(crate) struct Clips<'py> {
    sources: Vec<Source<'py>>,
    /// Of the arrays. Without one, they are log-mels.
    sample_rate: Option<u32>,
    activity: Option<Vec<Option<Spans>>>,
    sections: Option<Vec<Option<String>>>,
}

enum Source<'py> {
    File(PathBuf),
    Arrays(Batch<'py>),
    /// A file that is already known to be of no use keeps its place in the list.
    Unusable(Bound<'py, PyAny>),
}

impl<'py> FromPyObject<'_, 'py> for Source<'py> {
    type Error = PyErr;

    fn extract(source: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if source.is_instance_of::<PyString>() {
            source.extract().map(Self::File)
        } else if source.is_instance_of::<PyBaseException>() {
            Ok(Self::Unusable(source.to_owned()))
        } else {
            source.extract().map(Self::Arrays)
        }
    }
}

/// A clip whose array is not yet copied, so that a batch is never in memory twice.
pub(crate) struct Pending<'a> {
    content: PyResult<Content<'a>>,
    sample_rate: Option<u32>,
    activity: Option<&'a Spans>,
    section: Option<&'a String>,
}

enum Content<'a> {
    File(&'a Path),
    Array(Box<dyn Matrix + 'a>),
}

/// A file by its path, or an array as what it holds.
pub(crate) enum Loaded<'a> {
    File(&'a Path),
    Sound(Audio),
    LogMel(Spectrogram),
}

impl Clips<'_> {
    pub(crate) fn pending(&self) -> Vec<Pending<'_>> {
        let contents = self.sources.iter().flat_map(|source| match source {
            Source::File(path) => vec![Ok(Content::File(path))],
            Source::Arrays(batch) => batch.clips().into_iter().map(|clip| Ok(Content::Array(clip))).collect(),
            Source::Unusable(error) => vec![Err(PyErr::from_value(error.clone()))],
        });
        let pending = |(index, content)| Pending {
            content,
            sample_rate: self.sample_rate,
            activity: nth(&self.activity, index),
            section: nth(&self.sections, index),
        };
        contents.enumerate().map(pending).collect()
    }

    /// Runs `job`, which does `work` for each clip.
    pub(crate) fn map<T: Send>(
        &self,
        py: Python<'_>,
        job: &Job,
        cost: Cost,
        threads: Option<usize>,
        work: impl Fn(Pending<'_>) -> PyResult<T> + Sync,
    ) -> PyResult<Vec<PyResult<T>>> {
        let clips = self.pending();
        let is_brief = matches!(&clips[..], [clip] if clip.is_brief(cost));
        job.run_sized(py, is_brief, threads, || Ok(each(clips, job, &work)))
    }
}

fn nth<T>(values: &Option<Vec<Option<T>>>, index: usize) -> Option<&T> {
    values.as_ref()?.get(index)?.as_ref()
}

impl<'a> Pending<'a> {
    fn is_brief(&self, cost: Cost) -> bool {
        matches!(&self.content, Ok(Content::Array(array)) if cost.is_brief(array.rows() * array.columns()))
    }

    pub(crate) fn load(self) -> PyResult<Loaded<'a>> {
        let array = match self.content? {
            Content::File(path) => return Ok(Loaded::File(path)),
            Content::Array(array) => array,
        };
        let values = array.values().or_raise()?;
        match (self.sample_rate, array.columns()) {
            (Some(rate), 1) => Audio::mono(values, rate).map(Loaded::Sound).or_raise(),
            (Some(rate), channels) => Audio::interleaved(values, channels, rate).map(Loaded::Sound).or_raise(),
            (None, bands) => Spectrogram::new(values, bands).map(Loaded::LogMel).or_raise(),
        }
    }

    pub(crate) fn into_clip(self) -> PyResult<Clip> {
        let (spans, section) = (self.activity, self.section);
        let clip = match self.load()? {
            Loaded::File(path) => Clip::file(path),
            Loaded::Sound(audio) => audio.into(),
            Loaded::LogMel(log_mel) => log_mel.into(),
        };
        let activity = spans.map(|spans| Activity::new(spans.iter().map(|&(start, end)| start..end)));
        let clip = activity.transpose().or_raise()?.into_iter().fold(clip, Clip::with_activity);
        Ok(section.into_iter().fold(clip, Clip::with_section))
    }
}

/// What `work` makes of each clip, in parallel and in order.
fn each<'a, T: Send>(
    clips: Vec<Pending<'a>>,
    job: &Job,
    work: impl Fn(Pending<'a>) -> PyResult<T> + Sync,
) -> Vec<PyResult<T>> {
    clips.into_par_iter().with_max_len(1).map(|clip| job.check().and_then(|()| work(clip))).collect()
}

/// The clips to learn from. The job hears of the others.
pub(crate) fn usable(clips: Vec<Pending<'_>>, job: &Job) -> PyResult<Vec<Clip>> {
    let results = each(clips, job, Pending::into_clip).into_iter();
    let usable = results.filter_map(|clip| clip.map_err(|error| job.reject(error)).ok()).collect();
    job.check().map(|()| usable)
}

pub(crate) fn spans(activity: &Activity) -> Spans {
    activity.spans().iter().map(|span| (span.start, span.end)).collect()
}

/// The clips below `folder`, what could not be searched, and what was dropped as test material.
#[pyfunction]
pub(crate) fn find_files(
    py: Python<'_>,
    folder: PathBuf,
    healthy_only: bool,
) -> (Vec<OsString>, Vec<PyErr>, Vec<PathBuf>) {
    py.detach(|| {
        let mut files = stethos::find_files([folder]);
        let dropped = if healthy_only { files.drop_test_material() } else { Vec::new() };
        (files.paths().map(OsString::from).collect(), files.errors.iter().map(exception).collect(), dropped)
    })
}

/// Each file's spans in an on/off log, or the exception for a file that it lacks.
#[pyfunction]
pub(crate) fn read_activity(py: Python<'_>, log: PathBuf, files: Vec<PathBuf>) -> PyResult<Vec<Bound<'_, PyAny>>> {
    let found = py.detach(|| {
        let log = ActivityLog::read_for(log, files.iter().map(PathBuf::as_path), Default::default()).or_raise()?;
        PyResult::Ok(files.iter().map(|file| log.activity(file).or_raise()).collect::<Vec<_>>())
    })?;
    found.into_iter().map(|activity| value_or_exception(py, activity.map(|activity| spans(&activity)))).collect()
}
