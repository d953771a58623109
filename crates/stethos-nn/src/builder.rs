use std::sync::Arc;

use crate::architecture::{Architecture, Shape};
use crate::kernel::{Activation, LANES};
use crate::layer::Layer;
use crate::ops::{Conv3x3, Dense, Depthwise, LayerNorm, Mean, Op, Patches, Stack};
use crate::{Error, Result};

/// Far above any use, and low enough that sizes read from a file cannot overflow.
const MAX_SIZE: usize = 1 << 16;

/// Which neighbours a convolution along time may see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Padding {
    /// The present and the past.
    Causal,
    /// As much of the future as of the past.
    Centred,
}

/// Describes a network, layer by layer. The first mistake is reported by [`Builder::build`].
///
/// A layer is followed by any of [`bias`](Self::bias), [`batch_norm`](Self::batch_norm) and an
/// activation, which act in that order and are fused with it.
#[derive(Debug)]
#[must_use]
pub struct Builder {
    window: Option<usize>,
    bands: usize,
    lines: Option<usize>,
    shape: Shape,
    layers: Vec<Layer>,
    mistake: Option<Error>,
}

impl Builder {
    pub(crate) fn new(window: Option<usize>, bands: usize) -> Self {
        let shape = Shape { width: 1, channels: bands };
        Self { window, bands, lines: window, shape, layers: Vec::new(), mistake: None }
            .require_sizes(&[bands, window.unwrap_or(1)])
    }

    /// The channels that the last layer gives.
    pub fn channels(&self) -> usize {
        self.shape.channels
    }

    /// Joins the frames of the window into one vector.
    pub fn flatten(self) -> Self {
        let lines = self.lines.unwrap_or(0);
        self.require_sizes(&[lines]).require_vector().push(|input| Stack::whole(input, lines))
    }

    /// Maps the channels at each position: a dense layer, or a 1×1 convolution.
    pub fn dense(self, outputs: usize) -> Self {
        self.linear(outputs, 1)
    }

    /// Maps all positions and channels of each time step to one vector.
    pub fn dense_per_frame(self, outputs: usize) -> Self {
        self.require_sizes(&[outputs]).require_whole_vectors().push(|input| Dense::per_line(input, outputs))
    }

    /// A 3×3 convolution that reads the input as an image of one channel.
    pub fn image_conv(self, outputs: usize, stride: usize) -> Self {
        let is_first = self.layers.is_empty();
        self.require(is_first, "an image convolution must come first")
            .require_stride(stride)
            .push(|input| Patches::new(input, stride))
            .linear(outputs, 9)
    }

    /// A 3×3 convolution over windows of five frames and 32 channels that keeps the shape.
    pub fn conv3x3(self) -> Self {
        let fits = self.lines == Some(Conv3x3::LINES)
            && self.shape.channels == Conv3x3::CHANNELS
            && self.layers.iter().any(|layer| layer.op.weight_rows() > 0);
        self.require(fits, "a 3×3 convolution follows a learned layer, on five frames of 32 channels")
            .push(Conv3x3::new)
    }

    /// A 3×3 convolution of each channel alone, padded as Keras's `same`.
    pub fn depthwise(self, stride: usize) -> Self {
        self.require_stride(stride).push(|input| Depthwise::new(input, stride))
    }

    /// A convolution of width three along time.
    pub fn time_conv(self, outputs: usize, dilation: usize, padding: Padding) -> Self {
        self.require_sizes(&[dilation])
            .require_vector()
            .push(|input| Stack::dilated(input, dilation, padding))
            .linear(outputs, 3)
    }

    /// Layer normalisation with a learned scale and no shift.
    pub fn scaled_layer_norm(self) -> Self {
        self.require_whole_vectors().push(LayerNorm::scaled)
    }

    /// ReLU, then layer normalisation with no parameters.
    pub fn relu_layer_norm(self) -> Self {
        self.require_whole_vectors().push(LayerNorm::rectified)
    }

    /// The mean of each channel over the whole window.
    pub fn global_mean(self) -> Self {
        let lines = self.lines.unwrap_or(0);
        self.require_sizes(&[lines]).push(|input| Mean::new(input, lines))
    }

    /// Gives the last layer a bias.
    pub fn bias(self) -> Self {
        self.amend(|layer| layer.bias = true)
    }

    /// Gives the last layer batch normalisation.
    pub fn batch_norm(self) -> Self {
        self.amend(|layer| layer.batch_norm = true)
    }

    /// Ends the last layer with a ReLU.
    pub fn relu(self) -> Self {
        self.amend(|layer| layer.activation = Activation::RELU)
    }

    /// Ends the last layer with a ReLU capped at six.
    pub fn relu6(self) -> Self {
        self.amend(|layer| layer.activation = Activation::RELU6)
    }

    /// Adds the input of `branch` to its output, before the activation of its last layer.
    pub fn residual(self, branch: impl FnOnce(Self) -> Self) -> Self {
        let (first, shape, lines) = (self.layers.len(), self.shape, self.lines);
        let mut built = branch(self);
        let layers = &mut built.layers[first..];
        let is_flat = layers.iter().all(|layer| !layer.forks);
        let Some(entry) = layers.first_mut() else {
            return built.require(false, "a residual branch needs a layer");
        };
        entry.forks = true;
        let keeps_shape = built.shape == shape && built.lines == lines;
        built
            .require(is_flat, "residual branches cannot nest")
            .require(keeps_shape, "a residual branch must keep the shape")
            .amend(|layer| layer.skip_from = Some(first))
    }

    /// Checks the description.
    pub fn build(self) -> Result<Architecture> {
        let learns = self.layers.iter().any(|layer| layer.op.weight_rows() > 0);
        let built = self.require(learns, "a network needs a layer with weights");
        match built.mistake {
            Some(mistake) => Err(mistake),
            None => Ok(Architecture {
                window: built.window,
                bands: built.bands,
                output: built.shape,
                layers: built.layers.into(),
            }),
        }
    }

    /// A dense layer that finishes a convolution over `area` positions.
    fn linear(self, outputs: usize, area: usize) -> Self {
        self.require_sizes(&[outputs]).push(|input| Dense::per_position(input, outputs, area))
    }

    fn push<O: Op + 'static>(mut self, op: impl FnOnce(Shape) -> O) -> Self {
        if self.mistake.is_some() {
            return self;
        }
        let (input, op) = (self.shape, op(self.shape));
        if let Some(taps) = op.taps() {
            self.lines = self.lines.map(|lines| taps.output_lines(lines));
        }
        let output = op.output();
        self.shape = output;
        self.layers.push(Layer {
            op: Arc::new(op),
            input,
            output,
            bias: false,
            batch_norm: false,
            forks: false,
            skip_from: None,
            activation: Activation::NONE,
        });
        self.require(output.width * output.channels <= MAX_SIZE * LANES, "a time step would hold too many values")
    }

    fn amend(mut self, change: impl FnOnce(&mut Layer)) -> Self {
        match self.layers.last_mut().filter(|layer| layer.op.weight_rows() > 0) {
            Some(layer) => {
                change(layer);
                self
            }
            None => self.require(false, "only a layer with weights takes a bias, a norm, a skip or an activation"),
        }
    }

    fn require(mut self, holds: bool, reason: &'static str) -> Self {
        if !holds {
            self.mistake.get_or_insert(Error::Architecture { layer: self.layers.len(), reason });
        }
        self
    }

    fn require_sizes(self, sizes: &[usize]) -> Self {
        self.require(
            sizes.iter().all(|size| (1..=MAX_SIZE).contains(size)),
            "sizes must be fixed and lie between 1 and 65,536",
        )
    }

    fn require_stride(self, stride: usize) -> Self {
        let fits = self.window.is_some() && (1..=2).contains(&stride);
        self.require(fits, "an image layer needs windows and a stride of 1 or 2")
    }

    fn require_vector(self) -> Self {
        let width = self.shape.width;
        self.require(width == 1, "the layer reads frames, not images")
    }

    fn require_whole_vectors(self) -> Self {
        let channels = self.shape.channels;
        self.require(channels.is_multiple_of(LANES), "the channels must be a multiple of 16")
    }
}
