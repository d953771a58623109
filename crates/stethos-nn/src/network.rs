use std::cell::Cell;

use candle_core::{CpuStorage, InplaceOp1, Layout, Tensor, Var};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::layer::Layer;
use crate::ops::Init;
use crate::{Architecture, Device, Error, Frozen, Result};

/// An [`Architecture`] with weights, held as candle variables.
#[derive(Debug)]
pub struct Network {
    pub(crate) architecture: Architecture,
    pub(crate) weights: Vec<Weights>,
    pub(crate) device: Device,
}

/// What one layer has learned.
#[derive(Debug)]
pub(crate) struct Weights {
    pub(crate) parameters: Var,
    /// Batch norm's means, then its variances.
    pub(crate) statistics: Vec<f32>,
}

impl Network {
    /// A network with Keras's starting weights: Glorot-uniform kernels and zero biases.
    pub fn new(architecture: Architecture, seed: u64) -> Result<Self> {
        // candle's own generator cannot be seeded on a CPU.
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let values: Vec<f32> =
            architecture.layers.iter().flat_map(|layer| starting_values(layer, &mut random)).collect();
        Self::from_values(architecture, &values)
    }

    /// Restores a network from [`Network::to_values`].
    pub fn from_values(architecture: Architecture, values: &[f32]) -> Result<Self> {
        Error::check_length("the saved network", architecture.stored_values(), values.len())?;
        let mut rest = values;
        let restore = |layer: &Layer| {
            let (rows, channels) = (layer.parameter_rows(), layer.output.channels);
            let (own, later) = rest.split_at(layer.stored_rows() * channels);
            rest = later;
            let (parameters, statistics) = own.split_at(rows * channels);
            if !own.iter().all(|value| value.is_finite())
                || statistics.iter().skip(channels).any(|&variance| variance < 0.0)
            {
                return Err(Error::InvalidWeights);
            }
            let parameters = Var::from_slice(parameters, (rows, channels), &candle_core::Device::Cpu)?;
            Ok(Weights { parameters, statistics: statistics.to_vec() })
        };
        let weights = architecture.layers.iter().map(restore).collect::<Result<_>>()?;
        Ok(Self { architecture, weights, device: Device::Cpu })
    }

    /// Chooses where the network is trained, and where it runs once frozen. Its values do not depend on that.
    #[must_use]
    pub fn on(self, device: Device) -> Self {
        Self { device, ..self }
    }

    /// All that the network has learned, layer by layer. A layer is a row-major matrix with a column
    /// for each output channel: weights, bias, then batch norm's scale, shift, mean and variance.
    pub fn to_values(&self) -> Result<Vec<f32>> {
        let mut values = Vec::with_capacity(self.architecture.stored_values());
        for weights in &self.weights {
            values.extend(weights.values()?);
            values.extend(&weights.statistics);
        }
        Ok(values)
    }

    /// Where the network is trained and run.
    pub fn device(&self) -> Device {
        self.device
    }

    /// The description of the layers.
    pub fn architecture(&self) -> &Architecture {
        &self.architecture
    }

    /// The trainable variables, for use with candle's own optimisers and [`Network::forward_plain`].
    pub fn variables(&self) -> Vec<Var> {
        let all = self.weights.iter().map(|weights| &weights.parameters);
        all.filter(|variable| variable.elem_count() > 0).cloned().collect()
    }

    /// The network as it is now, made ready for fast inference.
    pub fn freeze(&self) -> Result<Frozen> {
        Frozen::new(self, self.architecture.clone(), 0)
    }

    /// Like [`Network::freeze`], without the last layer: it gives embeddings.
    pub fn freeze_without_head(&self) -> Result<Frozen> {
        let layers = &self.architecture.layers[..self.weights.len() - 1];
        let output = layers.last().ok_or(Error::Usage("a network of one layer has no embedding"))?.output;
        Frozen::new(self, Architecture { layers: layers.into(), output, ..self.architecture.clone() }, 0)
    }

    /// The last layer alone. It reads one frame's embedding as a window.
    pub fn freeze_head(&self) -> Result<Frozen> {
        let (first, output) = (self.weights.len() - 1, self.architecture.output);
        let head = &self.architecture.layers[first];
        if head.input.width != 1 || head.op.taps().is_some() || head.skip_from.is_some() {
            return Err(Error::Usage("the last layer reads more than one embedding"));
        }
        let layers = [head.clone()].into();
        Frozen::new(self, Architecture { window: Some(1), bands: head.input.channels, output, layers }, first)
    }
}

impl Weights {
    pub(crate) fn values(&self) -> Result<Vec<f32>> {
        Ok(self.parameters.flatten_all()?.to_vec1()?)
    }

    /// Changes the parameters where they lie, as a candle op.
    pub(crate) fn modify(&self, change: impl FnOnce(&mut [f32])) -> Result<()> {
        Ok(Tensor::inplace_op1(&self.parameters, &Modify(Cell::new(Some(change))))?)
    }
}

struct Modify<F>(Cell<Option<F>>);

impl<F: FnOnce(&mut [f32])> InplaceOp1 for Modify<F> {
    fn name(&self) -> &'static str {
        "stethos-update"
    }

    fn cpu_fwd(&self, storage: &mut CpuStorage, _: &Layout) -> candle_core::Result<()> {
        let (CpuStorage::F32(values), Some(change)) = (storage, self.0.take()) else {
            candle_core::bail!("the tuned layers need 32-bit weights")
        };
        change(values);
        Ok(())
    }
}

fn starting_values(layer: &Layer, random: &mut ChaCha8Rng) -> Vec<f32> {
    let channels = layer.output.channels;
    let count = layer.op.weight_rows() * channels;
    let mut values = match layer.op.init() {
        Init::Ones => vec![1.0; count],
        Init::Glorot { fans } => {
            let limit = (6.0 / fans as f32).sqrt();
            (0..count).map(|_| limit * (2.0 * random.random::<f32>() - 1.0)).collect()
        }
    };
    values.resize(layer.scale_row() * channels, 0.0);
    if layer.batch_norm {
        let (scale, shift, mean, variance) = (1.0, 0.0, 0.0, 1.0);
        values
            .extend([scale, shift, mean, variance].into_iter().flat_map(|value| std::iter::repeat_n(value, channels)));
    }
    values
}
