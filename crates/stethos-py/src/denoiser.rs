//! Choosing and storing denoisers.

use std::path::PathBuf;

use pyo3::prelude::*;
use stethos::denoise::Gain;

use crate::error::{InputError, OrRaise};
use crate::job::Job;

#[pyclass(frozen, module = "stethos._native")]
pub(crate) struct Denoiser(pub(crate) stethos::Denoiser);

#[pymethods]
impl Denoiser {
    #[staticmethod]
    fn classical() -> Self {
        Self(stethos::Denoiser::classical())
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        Job::default().run(py, Some(1), || stethos::Denoiser::load(path).map(Self).or_raise())
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path).or_raise())
    }

    fn with_gain(&self, name: &str) -> PyResult<Self> {
        let gain = Gain::from_name(name).ok_or_else(|| {
            let known = Gain::NAMED.map(|(name, _)| name).join(", ");
            InputError::new_err(format!("there is no gain {name:?}; choose from {known}"))
        })?;
        Ok(Self(self.0.clone().with_gain(gain)))
    }

    fn describe(&self) -> String {
        self.0.to_string()
    }
}
