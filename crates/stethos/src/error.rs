use std::io;
use std::path::{Path, PathBuf};

/// The result of this crate's fallible calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something could not be fitted, scored, saved or loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    /// Names the file that another error is about. [`Error::cause`] looks through it.
    #[error("{path}: {cause}")]
    InFile { path: PathBuf, cause: Box<Error> },

    /// Names the section that another error is about. [`Error::cause`] looks through it.
    #[error("section {section}: {cause}")]
    InSection { section: String, cause: Box<Error> },

    #[error(transparent)]
    Io(#[from] io::Error),

    #[error(transparent)]
    Audio(#[from] stethos_audio::Error),

    #[error(transparent)]
    Features(#[from] stethos_features::Error),

    #[error(transparent)]
    Outliers(#[from] stethos_outliers::Error),

    #[error(transparent)]
    Eval(#[from] stethos_eval::Error),

    #[error(transparent)]
    Denoise(stethos_denoise::Error),

    #[error("the noise is digital silence; record the surroundings with the machine off")]
    SilentNoise,

    #[error("there is no noise: give recordings of it, or a log with pauses in which it can be heard")]
    NoNoise,

    #[error("the clips that set the signal's power are silent or unreadable")]
    NoReference,

    #[error("the folder holds no audio or .npy files")]
    EmptyFolder,

    #[error("too short: it lasts {seconds:.2} s, and the model needs {needed:.2} s")]
    TooShort { seconds: f64, needed: f64 },

    #[error("no signal: the recording is digital silence")]
    NoSignal,

    #[error(
        "recorded at {rate} Hz, but the model listens at {needed} Hz, so the empty upper bands would look like a fault"
    )]
    RateTooLow { rate: u32, needed: u32 },

    #[error("a denoiser needs the sound itself, and this is a log-mel spectrogram")]
    NotSound,

    #[error("the method {method} needs to be told when the machine ran")]
    MissingActivity { method: String },

    #[error("no score: the machine never runs for {seconds:.2} s on end")]
    NeverActive { seconds: f64 },

    #[error(
        "the machine is always {state} in the training clips; add clips in which it is {missing}, or correct the log"
    )]
    ConstantActivity { state: &'static str, missing: &'static str },

    #[error("the method {method} does not detect activity; fit the method activity or activity-gmm")]
    NoActivityDetector { method: String },

    #[error("the method {method} needs an on/off log to score, which live sound lacks; fit profile or activity-gmm")]
    CannotMonitor { method: String },

    #[error("a model of the method {method} cannot be updated; fit it again on the old and new clips together")]
    CannotUpdate { method: String },

    #[error("the clip's section is not known; name it like section_00_… or put it in a folder for its section")]
    MissingSection,

    #[error("the model knows no section {section:?}, only {}", known.join(", "))]
    UnknownSection { section: String, known: Vec<String> },

    #[error(
        "the method learns to tell sections apart, but all clips are of {only:?}; add another unit of the same machine in a folder of its own, or choose another method"
    )]
    OneSection { only: String },

    #[error("there is no usable clip to learn from")]
    NoClips,

    #[error("{found} usable clips or windows are too few: at least {needed} are needed; record more healthy sound")]
    TooFewClips { found: usize, needed: usize },

    #[error("there is no method {name:?}; choose from {}, or join several with +", known.join(", "))]
    UnknownMethod { name: String, known: Vec<String> },

    #[error("the {setting} must be {expected}")]
    InvalidSetting { setting: &'static str, expected: &'static str },

    #[error("the score is not a finite number; the input lies far outside what the model can represent")]
    NonFiniteScore,

    #[error("not a usable stethos file: {reason}")]
    Damaged { reason: String },

    #[error("the file has format {found}, and this release reads up to {supported}; upgrade stethos")]
    NewerFormat { found: u64, supported: u64 },

    #[error("the machine has no training clips; for an evaluation set, add the additional training set to the folder")]
    NoTrainingClips,

    #[error("{task}: the outcome is of other clips, other settings or another release")]
    ForeignOutcome { task: String },

    #[error("no benchmark wrote this file, and it would be lost; choose another output folder")]
    ForeignOutput,

    #[error("cancelled")]
    Cancelled,

    /// A failure inside a method: a network that diverged, or any error of a user's own method.
    #[error(transparent)]
    Method(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// The error itself, without the name of its file.
    pub fn cause(&self) -> &Self {
        match self {
            Self::InFile { cause, .. } | Self::InSection { cause, .. } => cause.cause(),
            other => other,
        }
    }

    /// Names the file, unless the error does so already.
    pub(crate) fn in_file(self, path: &Path) -> Self {
        use stethos_features::Error::{InvalidNpy, Io};
        match self {
            Self::InFile { .. } | Self::Audio(_) | Self::Features(Io { .. } | InvalidNpy { .. }) | Self::Cancelled => {
                self
            }
            cause => Self::InFile { path: path.to_owned(), cause: Box::new(cause) },
        }
    }

    pub(crate) fn in_scope(self, scope: &crate::Scope) -> Self {
        match (scope.section.clone(), self) {
            (None, error) | (_, error @ Self::Cancelled) => error,
            (Some(section), cause) => Self::InSection { section, cause: Box::new(cause) },
        }
    }

    /// The error for a stored model that makes no sense.
    pub fn damaged(reason: impl ToString) -> Self {
        Self::Damaged { reason: reason.to_string() }
    }
}

#[cfg(feature = "networks")]
#[doc(hidden)]
impl From<stethos_nn::Error> for Error {
    fn from(error: stethos_nn::Error) -> Self {
        match error {
            stethos_nn::Error::Cancelled => Self::Cancelled,
            other => Self::Method(Box::new(other)),
        }
    }
}

impl From<stethos_denoise::Error> for Error {
    fn from(error: stethos_denoise::Error) -> Self {
        match error {
            #[cfg(feature = "networks")]
            stethos_denoise::Error::Network(error) => error.into(),
            other => Self::Denoise(other),
        }
    }
}
