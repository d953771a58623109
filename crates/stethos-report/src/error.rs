use std::io;
use std::path::PathBuf;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a report, or a part of one, could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The page could not be saved.
    #[error("{path}: {cause}")]
    Write {
        /// Where it was to go.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },

    /// The named clip no longer holds the stretch to show.
    #[error("{0}: it has become shorter since it was scored")]
    Shortened(String),

    /// The model could not listen to a clip again.
    #[error(transparent)]
    Detector(#[from] stethos::Error),

    /// A recording could not be read again.
    #[error(transparent)]
    Audio(#[from] stethos::audio::Error),

    /// The model's log-mel settings were refused.
    #[error(transparent)]
    Features(#[from] stethos::features::Error),

    /// A labelled clip is listed twice, or its score is not finite.
    #[error("the scores cannot be measured against their labels: {0}")]
    Evaluation(#[from] stethos::eval::Error),

    /// The PNG encoder failed.
    #[error("a picture could not be encoded: {0}")]
    Picture(#[from] png::EncodingError),

    /// The WAV encoder failed.
    #[error("a sound could not be encoded: {0}")]
    Sound(#[from] hound::Error),

    /// A template failed.
    #[error("the page could not be laid out: {0}")]
    Template(#[from] askama::Error),
}
