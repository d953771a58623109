/// Why a network could not be built, trained or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The layers do not fit together.
    #[error("layer {layer} cannot be built: {reason}")]
    Architecture {
        /// The layer's position, from 0.
        layer: usize,
        /// What the layer needs.
        reason: &'static str,
    },
    /// A slice has the wrong number of values.
    #[error("{what} has {actual} values, but the network needs {expected}")]
    Length {
        /// The slice's role.
        what: &'static str,
        /// The nearest length that would do.
        expected: usize,
        /// The length that came.
        actual: usize,
    },
    /// Stored weights hold NaN, an infinity or a negative variance.
    #[error("the network's weights are not valid numbers")]
    InvalidWeights,
    /// A setting or a call does not suit the network.
    #[error("{0}")]
    Usage(&'static str),
    /// The loss or the weights stopped being finite.
    #[error("training diverged at step {step}; try a lower learning rate")]
    Diverged {
        /// The step, from 1.
        step: u64,
    },
    /// The progress callback asked to stop.
    #[error("training was cancelled")]
    Cancelled,
    /// A GPU was asked for, and none can be used.
    #[error("no CUDA device can be used: {reason}")]
    NoGpu {
        /// What is missing.
        reason: String,
    },
    /// candle refused an operation.
    #[error(transparent)]
    Candle(#[from] candle_core::Error),
}

impl Error {
    pub(crate) fn check_length(what: &'static str, expected: usize, actual: usize) -> Result<(), Self> {
        if expected == actual { Ok(()) } else { Err(Self::Length { what, expected, actual }) }
    }
}
