//! From clips to arrays: log-mels and denoised sound.

use std::sync::{Mutex, PoisonError};

use numpy::{IntoPyArray, PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use stethos::audio::Audio;
use stethos::features::MelSettings;
use stethos::{Channel, Error, FrontEnd};

use crate::clips::{Clips, Loaded, Pending};
use crate::denoiser::Denoiser;
use crate::error::OrRaise;
use crate::job::{Cost, Job};
use crate::settings::ChannelChoice;

#[pyfunction]
pub(crate) fn log_mel<'py>(
    py: Python<'py>,
    clips: Clips<'_>,
    rate: Option<u32>,
    bands: Option<usize>,
    channel: ChannelChoice,
    threads: Option<usize>,
) -> PyResult<Vec<Bound<'py, PyArray2<f32>>>> {
    let settings = rate.map_or_else(MelSettings::default, MelSettings::for_rate);
    let settings = MelSettings { bands: bands.unwrap_or(settings.bands), ..settings };
    let front_end = front_end(settings, channel.0)?;
    let job = Job::default();
    let convert = |clip: Pending| {
        let clip = clip.into_clip()?;
        let (log_mel, warnings) = front_end.log_mel(&clip).or_raise()?;
        job.warn(clip.path(), &warnings);
        Ok((log_mel.frames(), log_mel.values().to_vec()))
    };
    let log_mels = clips.map(py, &job, Cost::Light, threads, convert)?;
    let shaped = |(frames, values): (usize, Vec<f32>)| values.into_pyarray(py).reshape([frames, settings.bands]);
    log_mels.into_iter().map(|log_mel| shaped(log_mel?)).collect()
}

/// Planning the transform and the filters costs as much as a short clip, so the last plan is kept.
/// The GIL is held here, so the lock is free in a forked child.
fn front_end(settings: MelSettings, channel: Channel) -> PyResult<FrontEnd> {
    static LAST: Mutex<Option<FrontEnd>> = Mutex::new(None);
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    match last.as_ref().filter(|last| last.settings() == settings && last.channel() == channel) {
        Some(last) => Ok(last.clone()),
        None => Ok(last.insert(FrontEnd::new(settings, channel).or_raise()?).clone()),
    }
}

#[pyfunction]
pub(crate) fn denoise<'py>(
    py: Python<'py>,
    clips: Clips<'_>,
    denoiser: &Denoiser,
    channel: ChannelChoice,
    threads: Option<usize>,
) -> PyResult<Vec<Bound<'py, PyArray1<f32>>>> {
    let job = Job::default();
    let clean = |clip: Pending| {
        let audio = match clip.load()? {
            Loaded::Sound(audio) => audio,
            Loaded::File(path) => {
                Audio::read(path).inspect(|audio| job.warn(Some(path), audio.warnings())).or_raise()?
            }
            Loaded::LogMel(_) => return Err(Error::NotSound).or_raise(),
        };
        let samples = audio.to_mono(channel.0, audio.rate()).or_raise()?;
        denoiser.0.apply(&samples, audio.rate()).or_raise()
    };
    let sounds = clips.map(py, &job, Cost::Heavy, threads, clean)?;
    sounds.into_iter().map(|samples| Ok(samples?.into_pyarray(py))).collect()
}
