//! The network in stock candle ops: slow on a CPU, but differentiable, on any device and in any float type.

use candle_core::{Device, Tensor};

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

/// A layer with its weights as tensors. Those that it lacks are `None`, since a GPU cannot allocate nothing.
#[derive(Clone, Debug)]
pub(crate) struct PlainLayer {
    pub(crate) layer: Layer,
    pub(crate) parameters: Option<Tensor>,
    /// Batch norm's means and variances, as two rows. Without them, those of the batch are used.
    pub(crate) statistics: Option<Tensor>,
}

/// The result of a pass.
pub(crate) struct Forward {
    /// A row for each member of the batch.
    pub(crate) output: Tensor,
    /// What each layer's batch norm has measured, if anything.
    pub(crate) measured: Vec<Option<Measured>>,
}

pub(crate) struct Measured {
    pub(crate) mean: Tensor,
    pub(crate) variance: Tensor,
    /// The values behind each mean.
    pub(crate) count: usize,
}

impl Network {
    /// Runs the network through candle's own ops and graph, on the device and in the type of `input`.
    ///
    /// `input` is batch × frames × bands, and the result has a row for each member of the batch. This
    /// is the oracle that the tuned layers are tested against.
    pub fn forward_plain(&self, input: &Tensor, statistics: Statistics) -> Result<Tensor> {
        let convert = |tensor: &Tensor| tensor.to_device(input.device())?.to_dtype(input.dtype());
        Ok(forward(&self.plain_layers(statistics, convert)?, input)?.output)
    }

    /// The layers, with each tensor passed through `convert`.
    pub(crate) fn plain_layers(
        &self,
        statistics: Statistics,
        convert: impl Fn(&Tensor) -> candle_core::Result<Tensor>,
    ) -> Result<Vec<PlainLayer>> {
        let layers = self.architecture.layers.iter().zip(&self.weights).map(|(layer, weights)| {
            let stored = (layer.batch_norm && statistics == Statistics::Stored)
                .then(|| convert(&Tensor::from_slice(&weights.statistics, (2, layer.output.channels), &Device::Cpu)?));
            Ok(PlainLayer {
                layer: layer.clone(),
                parameters: (layer.parameter_rows() > 0).then(|| convert(&weights.parameters)).transpose()?,
                statistics: stored.transpose()?,
            })
        });
        layers.collect()
    }
}

pub(crate) fn forward(layers: &[PlainLayer], input: &Tensor) -> candle_core::Result<Forward> {
    let (mut value, mut measured) = (input.unsqueeze(2)?, Vec::new());
    let mut forked = value.clone();
    let no_parameters = Tensor::zeros((0, 0), input.dtype(), &Device::Cpu)?;
    for PlainLayer { layer, parameters, statistics } in layers {
        let parameters = parameters.as_ref().unwrap_or(&no_parameters);
        if layer.forks {
            forked = value.clone();
        }
        value = layer.op.plain(&value, &parameters.narrow(0, 0, layer.bias_row())?)?;
        if layer.bias {
            value = value.broadcast_add(&parameters.get(layer.bias_row())?)?;
        }
        let own = (layer.batch_norm && statistics.is_none()).then(|| measure(layer, &value)).transpose()?;
        if let Some(Measured { mean, variance, .. }) = &own {
            value = batch_norm(layer, &value, parameters, mean, variance)?;
        } else if let Some(stored) = statistics {
            value = batch_norm(layer, &value, parameters, &stored.get(0)?, &stored.get(1)?)?;
        }
        measured.push(own);
        if layer.skip_from.is_some() {
            value = (value + &forked)?;
        }
        value = activate(&value, layer.activation)?;
    }
    Ok(Forward { output: value.flatten_from(1)?, measured })
}

fn measure(layer: &Layer, input: &Tensor) -> candle_core::Result<Measured> {
    let rows = input.reshape(((), layer.output.channels))?;
    let mean = rows.mean(0)?;
    Ok(Measured { variance: rows.broadcast_sub(&mean)?.sqr()?.mean(0)?, mean, count: rows.dim(0)? })
}

fn batch_norm(
    layer: &Layer,
    input: &Tensor,
    parameters: &Tensor,
    mean: &Tensor,
    variance: &Tensor,
) -> candle_core::Result<Tensor> {
    let gain = (parameters.get(layer.scale_row())? / (variance + f64::from(BATCH_NORM_EPSILON))?.sqrt()?)?;
    input.broadcast_sub(mean)?.broadcast_mul(&gain)?.broadcast_add(&parameters.get(layer.scale_row() + 1)?)
}

pub(crate) fn activate(input: &Tensor, activation: Activation) -> candle_core::Result<Tensor> {
    if activation == Activation::NONE { Ok(input.clone()) } else { input.clamp(activation.floor, activation.ceiling) }
}
