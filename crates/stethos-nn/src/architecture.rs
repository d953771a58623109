use std::sync::Arc;

use crate::builder::Builder;
use crate::layer::Layer;

/// What one time step holds: `width` positions along frequency, of `channels` values each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub(crate) width: usize,
    pub(crate) channels: usize,
}

/// A checked chain of layers, without weights. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Architecture {
    pub(crate) window: Option<usize>,
    pub(crate) bands: usize,
    pub(crate) output: Shape,
    pub(crate) layers: Arc<[Layer]>,
}

impl Architecture {
    /// Starts a network that reads windows of `frames` frames of `bands` values.
    pub fn for_windows(frames: usize, bands: usize) -> Builder {
        Builder::new(Some(frames), bands)
    }

    /// Starts a network that reads any number of frames of `bands` values.
    pub fn for_sequences(bands: usize) -> Builder {
        Builder::new(None, bands)
    }

    /// The frames in a window, or `None` for a network that reads sequences.
    pub fn window(&self) -> Option<usize> {
        self.window
    }

    /// The values in an input frame.
    pub fn bands(&self) -> usize {
        self.bands
    }

    /// The number of values that the network gives for `frames` frames.
    pub fn output_length(&self, frames: usize) -> usize {
        let lines = self.layers.iter().filter_map(|layer| layer.op.taps()).fold(frames, |n, taps| taps.output_lines(n));
        lines * self.output.width * self.output.channels
    }

    /// The number of trainable values.
    pub fn parameters(&self) -> usize {
        self.layers.iter().map(|layer| layer.parameter_rows() * layer.output.channels).sum()
    }

    pub(crate) fn has_batch_norm(&self) -> bool {
        self.layers.iter().any(|layer| layer.batch_norm)
    }

    /// The number of values in a saved network: the trainable ones and the batch-norm statistics.
    pub fn stored_values(&self) -> usize {
        self.layers.iter().map(|layer| layer.stored_rows() * layer.output.channels).sum()
    }
}
