//! The library's errors as Python exceptions.

use std::io;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use stethos::{Error, audio, eval, features};

pyo3::import_exception!(stethos.errors, StethosError);
pyo3::import_exception!(stethos.errors, InputError);
pyo3::import_exception!(stethos.errors, ModelFileError);
pyo3::import_exception!(stethos.errors, FileError);
pyo3::import_exception!(stethos.errors, MissingFileError);
pyo3::import_exception!(stethos.errors, ForbiddenFileError);

pub(crate) trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T, E: Into<Error>> OrRaise<T> for Result<T, E> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| exception(&error.into()))
    }
}

pub(crate) fn exception(error: &Error) -> PyErr {
    let message = error.to_string();
    match error.cause() {
        Error::Io(cause)
        | Error::Audio(audio::Error::Io { cause, .. } | audio::Error::Table(stethos_table::Error::Io { cause, .. }))
        | Error::Eval(eval::Error::Io { cause, .. } | eval::Error::Table(stethos_table::Error::Io { cause, .. }))
        | Error::Features(features::Error::Io { cause, .. }) => file_exception(cause, message),
        Error::Damaged { .. } | Error::NewerFormat { .. } => ModelFileError::new_err(message),
        Error::Method(_) | Error::Cancelled => StethosError::new_err(message),
        _ => InputError::new_err(message),
    }
}

fn file_exception(cause: &io::Error, message: String) -> PyErr {
    match cause.kind() {
        io::ErrorKind::NotFound => MissingFileError::new_err(message),
        io::ErrorKind::PermissionDenied => ForbiddenFileError::new_err(message),
        _ => FileError::new_err(message),
    }
}

/// The value, or the exception as a value, so that one failure does not lose the rest of a list.
pub(crate) fn value_or_exception<'py>(
    py: Python<'py>,
    result: PyResult<impl IntoPyObject<'py>>,
) -> PyResult<Bound<'py, PyAny>> {
    match result {
        Ok(value) => value.into_bound_py_any(py),
        Err(error) => error.into_bound_py_any(py),
    }
}
