//! Training through the plain forms and candle's graph, which is how a GPU trains.

use candle_core::{D, Device, Tensor, Var};

use super::adam::{self, EPSILON, MEAN_DECAY, SQUARE_DECAY};
use super::trainer::Engine;
use super::{Example, Loss, Recipe};
use crate::plain::{Forward, PlainLayer, forward};
use crate::{Error, Network, Result, Statistics};

/// The weights and Adam's moments stay on the device until they are asked for.
#[derive(Debug)]
pub(super) struct Plain {
    device: Device,
    layers: Vec<PlainLayer>,
    /// For each layer that has parameters.
    learners: Vec<Learner>,
}

#[derive(Debug)]
struct Learner {
    parameters: Var,
    means: Tensor,
    squares: Tensor,
}

impl Plain {
    pub(super) fn new(network: &Network, mut moments: &[f32], device: Device) -> Result<Self> {
        let mut layers = network.plain_layers(Statistics::Batch, |tensor| tensor.detach().to_device(&device))?;
        let mut learners = Vec::new();
        for tensor in layers.iter_mut().filter_map(|layer| layer.parameters.as_mut()) {
            let mut next = || {
                let values = moments.split_off(..tensor.elem_count()).unwrap_or_default();
                Tensor::from_slice(values, tensor.shape(), &device)
            };
            let learner = Learner { parameters: Var::from_tensor(tensor)?, means: next()?, squares: next()? };
            *tensor = learner.parameters.as_tensor().clone();
            learners.push(learner);
        }
        Ok(Self { device, layers, learners })
    }

    /// `examples` have one length.
    fn forward(&self, network: &Network, examples: &[Example]) -> Result<Forward> {
        let input = self.stack(examples, |example| &example.input, network.architecture.bands)?;
        Ok(forward(&self.layers, &input)?)
    }

    fn stack<'a>(
        &self,
        examples: &'a [Example],
        part: impl Fn(&'a Example) -> &'a [f32],
        width: usize,
    ) -> Result<Tensor> {
        let values = examples.iter().map(part).collect::<Vec<_>>().concat();
        Ok(Tensor::new(values, &self.device)?.reshape((examples.len(), (), width))?)
    }

    /// The weighted sum of the losses of `examples`, which have one length.
    fn loss(&self, network: &Network, loss: Loss, examples: &[Example]) -> Result<Tensor> {
        let target = self.stack(examples, |example| &example.target, network.architecture.output.channels)?;
        let output = self.forward(network, examples)?.output.reshape(target.shape())?;
        let terms = match loss {
            Loss::SquaredError => (output - target)?.sqr()?,
            Loss::CrossEntropy => (candle_nn::ops::log_softmax(&output, D::Minus1)? * target)?.neg()?,
            // candle's own is NaN for a confident answer.
            Loss::BinaryCrossEntropy => {
                let softplus = (output.relu()? + (output.abs()?.neg()?.exp()? + 1.0)?.log()?)?;
                (softplus - (output * target)?)?
            }
        };
        let weights = Tensor::from_iter(examples.iter().map(|example| example.weight), &self.device)?;
        Ok((terms.flatten_from(1)?.sum(1)? * weights)?.sum_all()?)
    }
}

impl Engine for Plain {
    fn step(&mut self, network: &Network, recipe: &Recipe, number: u64, batch: &[Example]) -> Result<f32> {
        let losses = of_one_length(network, batch)?.into_iter().map(|group| self.loss(network, recipe.loss, group));
        let loss = Tensor::stack(&losses.collect::<Result<Vec<_>>>()?, 0)?.sum_all()?;
        let loss = (loss / recipe.loss.divisor(batch) as f64)?;
        let value = loss.to_scalar::<f32>()?;
        if !value.is_finite() {
            return Err(Error::Diverged { step: number });
        }
        let (gradients, rate) = (loss.backward()?, f64::from(adam::rate(recipe, number)));
        let decay =
            |moment: &Tensor, decay: f32, news: Tensor| (moment * f64::from(decay))? + news * f64::from(1.0 - decay);
        for Learner { parameters, means, squares } in &mut self.learners {
            let gradient = gradients.get(parameters).ok_or(Error::Usage("a layer has no gradient"))?;
            let gradient = gradient.detach().clamp(-recipe.gradient_limit, recipe.gradient_limit)?;
            *squares = decay(squares, SQUARE_DECAY, gradient.sqr()?)?;
            *means = decay(means, MEAN_DECAY, gradient)?;
            let change = ((&*means * rate)? / (squares.sqrt()? + f64::from(EPSILON))?)?;
            parameters.set(&(parameters.detach() - change)?)?;
        }
        Ok(value)
    }

    fn statistics(&mut self, network: &Network, _: &Recipe, batch: &[Example]) -> Result<Vec<Vec<f64>>> {
        of_one_length(network, batch)?;
        let layers = self.forward(network, batch)?.measured.into_iter().map(|measured| {
            let Some(measured) = measured else { return Ok(Vec::new()) };
            let unbiased = (measured.variance * (measured.count as f64 / (measured.count.max(2) - 1) as f64))?;
            Ok(Tensor::cat(&[measured.mean, unbiased], 0)?.to_vec1::<f32>()?.into_iter().map(f64::from).collect())
        });
        layers.collect()
    }

    fn write_weights(&self, network: &Network) -> Result<()> {
        let weights = network.weights.iter().filter(|weights| weights.parameters.elem_count() > 0);
        for (weights, learner) in weights.zip(&self.learners) {
            weights.parameters.set(&learner.parameters.detach().to_device(&Device::Cpu)?)?;
        }
        Ok(())
    }

    fn moments(&self) -> Result<Vec<f32>> {
        let tensors = self.learners.iter().flat_map(|learner| [&learner.means, &learner.squares]);
        Ok(tensors.map(|tensor| tensor.flatten_all()?.to_vec1()).collect::<candle_core::Result<Vec<_>>>()?.concat())
    }
}

/// Runs of examples that make one tensor.
fn of_one_length<'a, 'b>(network: &Network, batch: &'a [Example<'b>]) -> Result<Vec<&'a [Example<'b>]>> {
    let groups: Vec<_> = batch.chunk_by(|a, b| a.input.len() == b.input.len()).collect();
    if groups.len() > 1 && network.architecture.has_batch_norm() {
        return Err(Error::Usage("on this device, batch norm needs examples of one length"));
    }
    Ok(groups)
}
