use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{Device, Error, Result};

/// Named arrays: what a method saves of its model. Each becomes a tensor of the model file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub(super) arrays: BTreeMap<String, Array>,
    pub(super) device: Device,
}

/// Shared, so that taking a child copies no numbers.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Array {
    F32(Arc<Vec<f32>>),
    F64(Arc<Vec<f64>>),
    Text(String),
}

impl State {
    /// Adds an array of 32-bit floats.
    #[must_use]
    pub fn with_f32s(self, name: &str, values: impl Into<Vec<f32>>) -> Self {
        self.with(name, Array::F32(Arc::new(values.into())))
    }

    /// Adds an array of 64-bit floats.
    #[must_use]
    pub fn with_f64s(self, name: &str, values: impl Into<Vec<f64>>) -> Self {
        self.with(name, Array::F64(Arc::new(values.into())))
    }

    /// Adds a text.
    #[must_use]
    pub fn with_text(self, name: &str, text: impl Into<String>) -> Self {
        self.with(name, Array::Text(text.into()))
    }

    /// Adds all of another state, under `name`.
    #[must_use]
    pub fn with_child(mut self, name: impl std::fmt::Display, child: Self) -> Self {
        self.arrays.extend(child.arrays.into_iter().map(|(key, array)| (format!("{name}.{key}"), array)));
        self
    }

    /// The array added by [`State::with_f32s`].
    pub fn f32s(&self, name: &str) -> Result<&[f32]> {
        if let Some(Array::F32(values)) = self.arrays.get(name) { Ok(values) } else { Err(missing(name)) }
    }

    /// The array added by [`State::with_f64s`].
    pub fn f64s(&self, name: &str) -> Result<&[f64]> {
        if let Some(Array::F64(values)) = self.arrays.get(name) { Ok(values) } else { Err(missing(name)) }
    }

    /// Like [`State::f64s`], for an array of known length.
    pub fn numbers<const N: usize>(&self, name: &str) -> Result<[f64; N]> {
        self.f64s(name)?.try_into().map_err(|_| missing(name))
    }

    /// The text added by [`State::with_text`].
    pub fn text(&self, name: &str) -> Result<&str> {
        if let Some(Array::Text(text)) = self.arrays.get(name) { Ok(text) } else { Err(missing(name)) }
    }

    /// The state added by [`State::with_child`]; empty if there is none.
    pub fn child(&self, name: impl std::fmt::Display) -> Self {
        let prefix = format!("{name}.");
        let own =
            self.arrays.iter().filter_map(|(key, array)| Some((key.strip_prefix(&prefix)?.to_owned(), array.clone())));
        Self { arrays: own.collect(), device: self.device }
    }

    /// Where a network that is loaded from this state should run.
    pub fn device(&self) -> Device {
        self.device
    }

    pub(crate) fn on(self, device: Device) -> Self {
        Self { device, ..self }
    }

    fn with(mut self, name: &str, array: Array) -> Self {
        self.arrays.insert(name.to_owned(), array);
        self
    }
}

fn missing(name: &str) -> Error {
    Error::damaged(format!("its array {name:?} is missing or of the wrong kind"))
}
