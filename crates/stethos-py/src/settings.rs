//! The settings of a fit, as Python states them.

use pyo3::prelude::*;
use stethos::{Channel, Detector, DetectorBuilder, Registry, ThresholdRule};

use crate::denoiser::Denoiser;
use crate::error::InputError;

/// Mirrors the attributes of `stethos._settings.Settings`.
#[derive(FromPyObject)]
pub(crate) struct Settings<'py> {
    false_alarm_rate: Option<f64>,
    threshold: Option<String>,
    epochs: Option<usize>,
    learning_rate: Option<f32>,
    epsilon: Option<f64>,
    sample_rate: Option<u32>,
    bands: Option<usize>,
    /// Converted later, since the derived code would turn its error into a `TypeError`.
    channel: Bound<'py, PyAny>,
    per_section: Option<bool>,
}

impl Settings<'_> {
    pub(crate) fn builder(self, denoiser: Option<&Denoiser>) -> PyResult<DetectorBuilder> {
        let rule = self.threshold.as_deref().map(threshold_rule).transpose()?;
        let mut builder = Detector::builder().channel(self.channel.extract::<ChannelChoice>()?.0);
        builder = rule.into_iter().fold(builder, DetectorBuilder::threshold);
        builder = self.false_alarm_rate.into_iter().fold(builder, DetectorBuilder::false_alarm_rate);
        builder = self.epochs.into_iter().fold(builder, DetectorBuilder::epochs);
        builder = self.learning_rate.into_iter().fold(builder, DetectorBuilder::learning_rate);
        builder = self.epsilon.into_iter().fold(builder, DetectorBuilder::epsilon);
        builder = self.sample_rate.into_iter().fold(builder, DetectorBuilder::sample_rate);
        builder = self.bands.into_iter().fold(builder, DetectorBuilder::bands);
        builder = self.per_section.into_iter().fold(builder, DetectorBuilder::per_section);
        Ok(denoiser.map(|denoiser| denoiser.0.clone()).into_iter().fold(builder, DetectorBuilder::denoiser))
    }
}

fn threshold_rule(name: &str) -> PyResult<ThresholdRule> {
    serde_json::from_value(name.into()).map_err(|error| InputError::new_err(format!("threshold: {error}")))
}

/// An index from 0, or `"mean"`.
pub(crate) struct ChannelChoice(pub(crate) Channel);

impl FromPyObject<'_, '_> for ChannelChoice {
    type Error = PyErr;

    fn extract(channel: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        match channel.extract() {
            Ok(index) => Ok(Self(Channel::Index(index))),
            Err(_) if channel.eq("mean")? => Ok(Self(Channel::Mean)),
            Err(_) => Err(InputError::new_err("the channel must be an index from 0, or \"mean\"")),
        }
    }
}

#[pyfunction]
pub(crate) fn methods() -> Vec<String> {
    Registry::default().names()
}
