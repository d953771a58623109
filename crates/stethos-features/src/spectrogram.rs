use std::ops::Range;
use std::slice::ChunksExact;

use crate::{Error, FLOOR_DB, Result};

/// Finite levels in dB, as frames × bands in row-major order.
#[derive(Debug, Clone, PartialEq)]
pub struct Spectrogram {
    values: Vec<f32>,
    bands: usize,
}

impl Spectrogram {
    /// Takes `values`, which must be finite and make whole frames of `bands` values each.
    pub fn new(values: Vec<f32>, bands: usize) -> Result<Self> {
        if bands == 0 || !values.len().is_multiple_of(bands) {
            return Err(Error::WrongShape { values: values.len(), bands });
        }
        // The usual case has no early exit, so that it vectorises.
        if values.iter().fold(true, |finite, value| finite & value.is_finite()) {
            return Ok(Self::from_valid(values, bands));
        }
        let index = values.iter().take_while(|value| value.is_finite()).count();
        Err(Error::NonFiniteValue { frame: index / bands, band: index % bands })
    }

    pub(crate) fn from_valid(values: Vec<f32>, bands: usize) -> Self {
        Self { values, bands }
    }

    /// Replaces the values, and keeps their memory. If they are not valid, no frame is left.
    pub fn refill(&mut self, values: &[f32]) -> Result<()> {
        let mut memory = std::mem::take(&mut self.values);
        values.clone_into(&mut memory);
        *self = Self::new(memory, self.bands)?;
        Ok(())
    }

    /// The number of frames.
    pub fn frames(&self) -> usize {
        self.values.len() / self.bands
    }

    /// The number of values in a frame.
    pub fn bands(&self) -> usize {
        self.bands
    }

    /// All values, frame after frame.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// Whether `levels`, such as a frame, are digital silence: all at the floor.
    pub fn is_silence(levels: &[f32]) -> bool {
        levels.iter().all(|&level| level < FLOOR_DB + 1.0)
    }

    /// The frames in order.
    pub fn iter_frames(&self) -> ChunksExact<'_, f32> {
        self.values.chunks_exact(self.bands)
    }

    /// The bands of one frame, from low to high. Past the end there are none.
    pub fn frame(&self, index: usize) -> &[f32] {
        self.window(index..index.saturating_add(1))
    }

    /// Consecutive frames as one flat view, as far as they exist.
    pub fn window(&self, frames: Range<usize>) -> &[f32] {
        let offset = |frame: usize| frame.saturating_mul(self.bands).min(self.values.len());
        self.values.get(offset(frames.start)..offset(frames.end)).unwrap_or_default()
    }

    /// A copy of consecutive frames, as far as they exist.
    pub fn slice(&self, frames: Range<usize>) -> Self {
        Self::from_valid(self.window(frames).to_vec(), self.bands)
    }

    /// Checks the number of bands, and names a transposed array as such.
    pub fn check_bands(&self, expected: usize) -> Result<()> {
        if self.bands == expected {
            Ok(())
        } else if self.frames() == expected {
            Err(Error::Transposed { rows: expected, columns: self.bands })
        } else {
            Err(Error::WrongBandCount { found: self.bands, expected })
        }
    }
}
