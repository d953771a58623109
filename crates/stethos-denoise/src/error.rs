/// The result of this crate's fallible calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a denoiser could not be trained, restored or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error(
        "the denoiser was trained at {trained} Hz and cannot work at {asked} Hz; use one rate for both, or train it again"
    )]
    WrongRate { trained: u32, asked: u32 },

    #[error("the given estimate ran out before the sound did")]
    EstimateTooShort,

    #[error("there is no signal to learn from: the clips are silent, or their log says that the machine never ran")]
    NoSignal,

    #[error("{0}")]
    Invalid(&'static str),

    #[error(transparent)]
    Features(#[from] stethos_features::Error),

    #[cfg(feature = "network")]
    #[error(transparent)]
    Network(#[from] stethos_nn::Error),
}
