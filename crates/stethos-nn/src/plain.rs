//! The network in stock candle ops: slow, but differentiable, on any device and in any float type.

use candle_core::Tensor;

use crate::kernel::Activation;
use crate::layer::{BATCH_NORM_EPSILON, Layer};
use crate::{Network, Result};

/// What batch norm divides by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Statistics {
    /// The batch's own mean and variance, as in training.
    Batch,
    /// Those stored with the weights, as in inference.
    Stored,
}

impl Network {
    /// Runs the network through candle's own ops and graph, on the device and in the type of `input`.
    ///
    /// `input` is batch × frames × bands, and the result has a row for each member of the batch. This
    /// is the oracle that the tuned layers are tested against.
    pub fn forward_plain(&self, input: &Tensor, statistics: Statistics) -> Result<Tensor> {
        let convert = |tensor: &Tensor| tensor.to_device(input.device())?.to_dtype(input.dtype());
        let parameters = self.weights.iter().map(|weights| convert(&weights.parameters));
        self.forward_with(&parameters.collect::<candle_core::Result<Vec<_>>>()?, input, statistics)
    }

    pub(crate) fn forward_with(&self, parameters: &[Tensor], input: &Tensor, statistics: Statistics) -> Result<Tensor> {
        let mut value = input.unsqueeze(2)?;
        let mut forked = value.clone();
        for ((layer, weights), parameters) in self.architecture.layers.iter().zip(&self.weights).zip(parameters) {
            if layer.forks {
                forked = value.clone();
            }
            value = layer.op.plain(&value, &parameters.narrow(0, 0, layer.bias_row())?)?;
            if layer.bias {
                value = value.broadcast_add(&parameters.get(layer.bias_row())?)?;
            }
            if layer.batch_norm {
                let stored = (statistics == Statistics::Stored).then_some(weights.statistics.as_slice());
                value = batch_norm(layer, &value, parameters, stored)?;
            }
            if layer.skip_from.is_some() {
                value = (value + &forked)?;
            }
            value = activate(&value, layer.activation)?;
        }
        Ok(value.flatten_from(1)?)
    }
}

fn batch_norm(
    layer: &Layer,
    input: &Tensor,
    parameters: &Tensor,
    stored: Option<&[f32]>,
) -> candle_core::Result<Tensor> {
    let channels = layer.output.channels;
    let (mean, variance) = match stored {
        Some(stored) => {
            let stored = Tensor::from_slice(stored, (2, channels), input.device())?.to_dtype(input.dtype())?;
            (stored.get(0)?, stored.get(1)?)
        }
        None => {
            let rows = input.reshape(((), channels))?;
            let mean = rows.mean(0)?;
            let variance = rows.broadcast_sub(&mean)?.sqr()?.mean(0)?;
            (mean, variance)
        }
    };
    let gain = (parameters.get(layer.scale_row())? / (variance + f64::from(BATCH_NORM_EPSILON))?.sqrt()?)?;
    input.broadcast_sub(&mean)?.broadcast_mul(&gain)?.broadcast_add(&parameters.get(layer.scale_row() + 1)?)
}

pub(crate) fn activate(input: &Tensor, activation: Activation) -> candle_core::Result<Tensor> {
    if activation == Activation::NONE { Ok(input.clone()) } else { input.clamp(activation.floor, activation.ceiling) }
}
