//! Turns symphonia's failures into this crate's errors.

use std::io::ErrorKind;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use symphonia::core::errors::Error as SymphoniaError;

use crate::{Error, Result};

/// Runs a call into symphonia, which panics on some malformed files.
pub(super) fn guarded<T>(path: &Path, call: impl FnOnce() -> Result<T, SymphoniaError>) -> Result<T> {
    // Nothing is read from a decoder after an error, so its state after a panic does not matter.
    let result = catch_unwind(AssertUnwindSafe(call)).map_err(|_| Error::damaged(path, "the decoder failed on it"))?;
    result.map_err(|error| match error {
        SymphoniaError::IoError(cause) if cause.kind() == ErrorKind::UnexpectedEof => {
            Error::damaged(path, "it ends too early")
        }
        SymphoniaError::IoError(cause) => Error::io(path, cause),
        SymphoniaError::Unsupported(feature) => Error::unsupported(path, feature),
        SymphoniaError::ResetRequired => Error::unsupported(path, "several streams joined in one file"),
        SymphoniaError::DecodeError(reason) => Error::damaged(path, reason),
        other => Error::damaged(path, other.to_string()),
    })
}
