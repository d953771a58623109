use std::path::{Path, PathBuf};
use std::sync::Arc;

use stethos_audio::{Activity, Audio};
use stethos_features::Spectrogram;

use crate::front_end::Reading;
use crate::{Error, Result};

/// A recording to learn from or to score, with what is known about it. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Clip {
    pub(crate) source: Source,
    path: Option<Arc<Path>>,
    pub(crate) activity: Option<Arc<Activity>>,
    section: Option<String>,
    /// What the one front end that will meet this clip has made of it.
    pub(crate) remembered: Option<Arc<(Spectrogram, Reading)>>,
}

#[derive(Clone, Debug)]
pub(crate) enum Source {
    SoundFile(Arc<Path>),
    LogMelFile(Arc<Path>),
    Sound(Arc<Audio>),
    LogMel(Arc<Spectrogram>),
}

pub(crate) fn is_npy(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy"))
}

impl Clip {
    /// Reads an audio file, or a log-mel `.npy` file of frames × bands, into memory.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let clip = if is_npy(path) { Self::from(Spectrogram::read_npy(path)?) } else { Self::from(Audio::read(path)?) };
        Ok(Self { path: Some(path.into()), ..clip })
    }

    /// Like [`Clip::read`], but the file is read in pieces each time that it is used. This suits
    /// long recordings and large folders.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        let path: Arc<Path> = path.into().into();
        let source = if is_npy(&path) { Source::LogMelFile } else { Source::SoundFile };
        Self { path: Some(path.clone()), ..Self::new(source(path)) }
    }

    /// One channel of samples, with full scale at ±1. For more channels, convert an [`Audio`].
    pub fn from_samples(samples: impl Into<Vec<f32>>, sample_rate: u32) -> Result<Self> {
        Ok(Audio::mono(samples.into(), sample_rate)?.into())
    }

    /// Says when the machine ran.
    #[must_use]
    pub fn with_activity(self, activity: Activity) -> Self {
        Self { activity: Some(Arc::new(activity)), ..self }
    }

    /// Says which unit of the machine, or which setting of it, was recorded.
    #[must_use]
    pub fn with_section(self, section: impl Into<String>) -> Self {
        Self { section: Some(section.into()), ..self }
    }

    /// The file that the clip comes from.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// When the machine ran, if that is known.
    pub fn activity(&self) -> Option<&Activity> {
        self.activity.as_deref()
    }

    /// The section that was given, else the one in a DCASE file name, else the nearest folder that
    /// is not named for a split or a label.
    pub fn section(&self) -> Option<String> {
        self.section.clone().or_else(|| stethos_eval::section_of(std::path::absolute(self.path()?).ok()?))
    }

    fn new(source: Source) -> Self {
        Self { source, path: None, activity: None, section: None, remembered: None }
    }

    /// Puts the clip's name on an error.
    pub(crate) fn blame(&self, error: Error) -> Error {
        match self.path() {
            Some(path) => error.in_file(path),
            None => error,
        }
    }
}

impl From<Audio> for Clip {
    fn from(audio: Audio) -> Self {
        Self::new(Source::Sound(Arc::new(audio)))
    }
}

impl From<Spectrogram> for Clip {
    fn from(log_mel: Spectrogram) -> Self {
        Self::new(Source::LogMel(Arc::new(log_mel)))
    }
}
