use std::sync::Arc;

use crate::architecture::Shape;
use crate::kernel::{Activation, Finish, Matrix};
use crate::ops::{Op, Prepared};

/// Keras's default, which the published baselines use.
pub(crate) const BATCH_NORM_EPSILON: f32 = 1e-3;

/// One fused unit: `activation(batch_norm(op(input) + bias) + skipped input)`.
///
/// Its parameters are one matrix with a column for each output channel: the op's weights, then the
/// bias, then batch norm's scale and shift.
#[derive(Clone, Debug)]
pub(crate) struct Layer {
    pub(crate) op: Arc<dyn Op>,
    pub(crate) input: Shape,
    pub(crate) output: Shape,
    pub(crate) bias: bool,
    pub(crate) batch_norm: bool,
    /// Whether a later layer adds this layer's input to its output.
    pub(crate) forks: bool,
    /// The layer whose input is added to this layer's output.
    pub(crate) skip_from: Option<usize>,
    pub(crate) activation: Activation,
}

impl Layer {
    pub(crate) fn bias_row(&self) -> usize {
        self.op.weight_rows()
    }

    pub(crate) fn scale_row(&self) -> usize {
        self.bias_row() + usize::from(self.bias)
    }

    pub(crate) fn parameter_rows(&self) -> usize {
        self.scale_row() + self.statistics_rows()
    }

    /// Batch norm's mean and variance.
    pub(crate) fn statistics_rows(&self) -> usize {
        2 * usize::from(self.batch_norm)
    }

    pub(crate) fn stored_rows(&self) -> usize {
        self.parameter_rows() + self.statistics_rows()
    }

    /// Everything after the op, for a layer whose batch norm is absent or folded into `prepared`.
    pub(crate) fn finish<'a>(&self, prepared: &'a Prepared) -> Finish<'a> {
        Finish { bias: prepared.bias(), accumulate: self.skip_from.is_some(), activation: self.activation }
    }

    /// Lays out the parameters as the kernels read them.
    pub(crate) fn prepare(&self, parameters: &[f32], prepared: &mut Prepared, for_training: bool) {
        let channels = self.output.channels;
        let (weights, vectors) = parameters.split_at(self.bias_row() * channels);
        prepared.vectors.fill(vectors.len() / channels, channels, vectors.chunks_exact(channels));
        prepared.has_bias = self.bias;
        let mut padded = std::mem::take(&mut prepared.padded);
        padded.fill(self.bias_row(), channels, weights.chunks_exact(channels));
        self.op.prepare(&padded, &mut prepared.forward);
        if for_training {
            self.op.prepare_reverse(&padded, &mut prepared.reverse);
            prepared.padded = padded;
        }
    }

    /// The layer for inference, with batch norm folded into the weights and bias.
    pub(crate) fn fold(&self, parameters: &[f32], statistics: &[f32]) -> Prepared {
        let mut prepared = Prepared::default();
        if !self.batch_norm {
            self.prepare(parameters, &mut prepared, false);
            return prepared;
        }
        let channels = self.output.channels;
        let (linear, affine) = parameters.split_at(self.scale_row() * channels);
        let ((scales, shifts), (means, variances)) = (affine.split_at(channels), statistics.split_at(channels));
        let gains: Vec<f32> = scales.iter().zip(variances).map(|(s, v)| s / (v + BATCH_NORM_EPSILON).sqrt()).collect();
        let mut folded = linear.to_vec();
        folded.resize((self.bias_row() + 1) * channels, 0.0);
        for row in folded.chunks_exact_mut(channels) {
            row.iter_mut().zip(&gains).for_each(|(value, gain)| *value *= gain);
        }
        for (channel, bias) in folded[self.bias_row() * channels..].iter_mut().enumerate() {
            *bias += shifts[channel] - gains[channel] * means[channel];
        }
        Self { bias: true, batch_norm: false, ..self.clone() }.fold(&folded, &[])
    }

    /// Gives `output` the shape of `lines` time steps.
    pub(crate) fn shape_output(&self, lines: usize, output: &mut Matrix) {
        output.reshape(lines * self.output.width, self.output.channels);
    }
}
