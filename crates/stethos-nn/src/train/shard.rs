//! One shard's forward and backward passes, as a list of steps.

use std::mem::swap;

use super::batch_norm::{Norm, Sums};
use super::{Example, Loss};
use crate::Architecture;
use crate::kernel::{Finish, Matrix};
use crate::layer::Layer;
use crate::ops::{Gradients, Pass, Prepared, Scratch};
use crate::plan::Plans;
use crate::pool::Pool;

#[derive(Clone, Copy, Debug)]
pub(super) enum Step {
    Load,
    /// A layer's op. Under batch norm, the shards' sums are pooled after it.
    Forward(usize),
    Normalise(usize),
    Loss,
    /// Back through a layer's activation. Under batch norm, the shards' sums are pooled after it.
    Deactivate(usize),
    Backward(usize),
    Release,
}

impl Step {
    /// The steps of the forward pass, and on request those of the backward pass.
    pub(super) fn list(layers: &[Layer], with_backward: bool) -> Vec<Self> {
        let mut steps = vec![Self::Load];
        for (index, layer) in layers.iter().enumerate() {
            steps.push(Self::Forward(index));
            steps.extend(layer.batch_norm.then_some(Self::Normalise(index)));
        }
        if with_backward {
            steps.push(Self::Loss);
            let learning = first_learning(layers)..layers.len();
            steps.extend(learning.rev().flat_map(|index| [Self::Deactivate(index), Self::Backward(index)]));
        }
        steps.push(Self::Release);
        steps
    }
}

fn first_learning(layers: &[Layer]) -> usize {
    layers.iter().take_while(|layer| layer.parameter_rows() == 0).count()
}

/// What all shards read.
#[derive(Debug)]
pub(super) struct Shared<'a> {
    pub(super) architecture: &'a Architecture,
    pub(super) prepared: &'a [Prepared],
    pub(super) norms: &'a [Norm],
    pub(super) workspaces: &'a Pool<Workspace>,
    pub(super) loss: Loss,
    pub(super) loss_scale: f32,
}

/// The buffers of a shard in flight. Without batch norm a shard never waits for another, so a
/// thread's next shard reuses them.
#[derive(Debug, Default)]
pub(super) struct Workspace {
    plans: Plans,
    /// Each layer's input, then the last one's output.
    values: Vec<Matrix>,
    /// What each op gave, before batch norm.
    raw: Vec<Matrix>,
    gradient: Matrix,
    next_gradient: Matrix,
    skipped_gradient: Matrix,
    scratch: Scratch,
}

#[derive(Debug, Default)]
pub(super) struct Shard {
    workspace: Workspace,
    pub(super) sums: Sums,
    /// For each layer, this shard's part of the gradient of its parameters.
    pub(super) gradients: Vec<Matrix>,
    pub(super) loss: f64,
}

impl Shard {
    pub(super) fn run(&mut self, step: Step, examples: &[Example], shared: &Shared) {
        match step {
            Step::Load => self.load(examples, shared),
            Step::Forward(index) => self.forward(index, shared),
            Step::Normalise(index) => self.normalise(index, shared),
            Step::Loss => self.loss(examples, shared),
            Step::Deactivate(index) => self.deactivate(index, shared),
            Step::Backward(index) => self.backward(index, shared),
            Step::Release => shared.workspaces.give(std::mem::take(&mut self.workspace)),
        }
    }

    fn load(&mut self, examples: &[Example], shared: &Shared) {
        let (layers, bands) = (&shared.architecture.layers, shared.architecture.bands);
        self.workspace = shared.workspaces.take();
        self.gradients.resize_with(layers.len(), Matrix::default);
        let Workspace { plans, values, raw, .. } = &mut self.workspace;
        values.resize_with(layers.len() + 1, Matrix::default);
        raw.resize_with(layers.len(), Matrix::default);
        let windows = examples.iter().scan(0, |end, example| {
            let start = std::mem::replace(end, *end + example.input.len() / bands);
            Some(start..*end)
        });
        let plan = plans.select(layers, windows.collect());
        values[0].fill(plan.frames.len(), bands, examples.iter().flat_map(|example| example.input.chunks_exact(bands)));
    }

    fn forward(&mut self, index: usize, shared: &Shared) {
        let (layer, weights) = (&shared.architecture.layers[index], &shared.prepared[index]);
        let Workspace { plans, values, raw, scratch, .. } = &mut self.workspace;
        let (lines, (inputs, outputs)) = (&plans.current().layers[index], values.split_at_mut(index + 1));
        layer.shape_output(lines.count, &mut outputs[0]);
        if let Some(fork) = layer.skip_from {
            lines.copy_skipped(layer.output.width, &inputs[fork], &mut outputs[0]);
        }
        let pass = Pass { input: &inputs[index], sources: &lines.sources, weights, scratch };
        if layer.batch_norm {
            layer.shape_output(lines.count, &mut raw[index]);
            layer.op.forward(pass, Finish { bias: weights.bias(), ..Finish::STORE }, &mut raw[index]);
            self.sums.of_values(&raw[index]);
        } else {
            layer.op.forward(pass, layer.finish(weights), &mut outputs[0]);
        }
    }

    fn normalise(&mut self, index: usize, shared: &Shared) {
        let finish = shared.architecture.layers[index].finish(&shared.prepared[index]);
        shared.norms[index].forward(&self.workspace.raw[index], finish, &mut self.workspace.values[index + 1]);
    }

    fn loss(&mut self, examples: &[Example], shared: &Shared) {
        let Workspace { values, gradient, .. } = &mut self.workspace;
        let output = &values[shared.architecture.layers.len()];
        gradient.zero(output.rows(), output.columns());
        self.loss = 0.0;
        let targets = examples.iter().flat_map(|example| {
            example.target.chunks_exact(output.columns()).map(|target| (target, example.weight * shared.loss_scale))
        });
        for (row, (target, scale)) in targets.enumerate() {
            self.loss += f64::from(scale * shared.loss.of(output.row(row), target));
            shared.loss.gradient(output.row(row), target, scale, gradient.row_mut(row));
        }
    }

    fn deactivate(&mut self, index: usize, shared: &Shared) {
        let layer = &shared.architecture.layers[index];
        let Workspace { values, raw, gradient, skipped_gradient, .. } = &mut self.workspace;
        if layer.op.weight_rows() == 0 {
            return;
        }
        let norm = layer.batch_norm.then(|| (&raw[index], &shared.norms[index]));
        self.sums.of_gradient(gradient, layer.activation, &values[index + 1], norm);
        if layer.skip_from.is_some() {
            skipped_gradient.copy_from(gradient);
        }
    }

    fn backward(&mut self, index: usize, shared: &Shared) {
        let (layers, parameters) = (&shared.architecture.layers, &mut self.gradients[index]);
        let Workspace { plans, values, raw, gradient, next_gradient, skipped_gradient, scratch } = &mut self.workspace;
        let layer = &layers[index];
        parameters.reshape(layer.parameter_rows(), layer.output.channels);
        if layer.batch_norm {
            // The mean takes a bias away again, so its gradient stays the zero that it starts as.
            shared.norms[index].scale_gradient(&self.sums, parameters.row_mut(layer.scale_row()));
            parameters.row_mut(layer.scale_row() + 1).copy_from_slice(self.sums.totals()[0]);
            shared.norms[index].backward(&raw[index], gradient);
        } else if layer.bias {
            parameters.row_mut(layer.bias_row()).copy_from_slice(self.sums.totals()[0]);
        }
        let (input, goes_on) = (&values[index], index > first_learning(layers));
        next_gradient.reshape(input.rows(), layer.input.channels);
        layer.op.backward(
            Pass { input, sources: &plans.current().layers[index].sources, weights: &shared.prepared[index], scratch },
            Gradients {
                output: gradient,
                weights: parameters.span_mut(0..layer.bias_row()),
                input: goes_on.then_some(next_gradient),
            },
        );
        swap(gradient, next_gradient);
        if layer.forks && goes_on {
            gradient.floats_mut().iter_mut().zip(skipped_gradient.floats_mut()).for_each(|(sum, term)| *sum += *term);
        }
    }
}
