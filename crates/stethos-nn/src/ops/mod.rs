//! The ops. Each file holds one op's plain form and its tuned forward and backward passes.

mod conv3x3;
mod dense;
mod depthwise;
mod layer_norm;
mod mean;
mod patches;
mod stack;
mod winograd;

use std::fmt::Debug;

use candle_core::Tensor;

pub(crate) use self::{
    conv3x3::Conv3x3, dense::Dense, depthwise::Depthwise, layer_norm::LayerNorm, mean::Mean, patches::Patches,
    stack::Stack,
};
use crate::architecture::Shape;
use crate::kernel::{Finish, Lanes, Matrix};
use crate::plan::{Source, Taps};

/// A layer's parameters, laid out for its kernels.
#[derive(Debug, Default)]
pub(crate) struct Prepared {
    pub(crate) forward: Matrix,
    /// The weights as the input's gradient needs them; empty for inference.
    pub(crate) reverse: Matrix,
    /// The weights in their plain order, kept in training to spare an allocation at each step.
    pub(crate) padded: Matrix,
    /// The parameter rows that follow the weights.
    pub(crate) vectors: Matrix,
    pub(crate) has_bias: bool,
}

impl Prepared {
    pub(crate) fn bias(&self) -> Option<&[Lanes]> {
        self.has_bias.then(|| self.vectors.line(0, 1))
    }
}

/// What a pass reads, and the buffers that it may use as it likes.
#[derive(Debug)]
pub(crate) struct Pass<'a> {
    pub(crate) input: &'a Matrix,
    pub(crate) sources: &'a [Source],
    pub(crate) weights: &'a Prepared,
    pub(crate) scratch: &'a mut Scratch,
}

pub(crate) type Scratch = [Matrix; 3];

/// The gradients of a backward pass. Both results come shaped, and are overwritten.
#[derive(Debug)]
pub(crate) struct Gradients<'a> {
    pub(crate) output: &'a Matrix,
    pub(crate) weights: &'a mut [Lanes],
    /// Absent when no earlier layer learns.
    pub(crate) input: Option<&'a mut Matrix>,
}

/// How an op's weights start.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Init {
    Ones,
    /// Uniform within `±√(6 / fans)`, where `fans` is fan-in plus fan-out.
    Glorot {
        fans: usize,
    },
}

/// An op on matrices with a row for each position of each line, and a column for each channel.
pub(crate) trait Op: Debug + Send + Sync {
    fn output(&self) -> Shape;

    /// The lines that an output line reads, where that is not just its own.
    fn taps(&self) -> Option<Taps> {
        None
    }

    /// Whether each window must have lines of its own, in order.
    fn needs_whole_windows(&self) -> bool {
        false
    }

    /// The weights are a matrix of so many rows, with a column for each output channel.
    fn weight_rows(&self) -> usize {
        0
    }

    fn init(&self) -> Init {
        Init::Ones
    }

    /// The op in stock candle ops, on a tensor of batch × lines × width × channels.
    fn plain(&self, input: &Tensor, weights: &Tensor) -> candle_core::Result<Tensor>;

    fn prepare(&self, weights: &Matrix, forward: &mut Matrix) {
        forward.copy_from(weights);
    }

    fn prepare_reverse(&self, _weights: &Matrix, _reverse: &mut Matrix) {}

    /// Fills `output`, which comes shaped. An op without weights has nothing to finish.
    fn forward(&self, pass: Pass, finish: Finish, output: &mut Matrix);

    fn backward(&self, pass: Pass, gradients: Gradients);
}

/// What each tap reads along `axis`, in stock candle ops.
fn plain_taps(input: &Tensor, axis: usize, taps: Taps) -> candle_core::Result<Vec<Tensor>> {
    let length = input.dim(axis)?;
    let padded = input.pad_with_zeros(axis, taps.zeros_before(length), taps.reach())?.contiguous()?;
    (0..taps.count)
        .map(|tap| {
            let positions = (0..taps.output_lines(length)).map(|at| (at * taps.stride + tap * taps.dilation) as u32);
            padded.index_select(&Tensor::from_iter(positions, input.device())?, axis)
        })
        .collect()
}

/// What the nine taps of a 3×3 kernel read, time-major.
fn plain_neighbours(input: &Tensor, stride: usize) -> candle_core::Result<Vec<Tensor>> {
    let lines = plain_taps(input, 1, Taps::same(stride))?;
    let rows = lines.iter().map(|line| plain_taps(line, 2, Taps::same(stride)));
    Ok(rows.collect::<candle_core::Result<Vec<_>>>()?.concat())
}

/// Multiplies the channels by `weights`, as one product of contiguous matrices: candle's broadcast
/// product is wrong for some strides.
fn plain_product(input: &Tensor, weights: &Tensor) -> candle_core::Result<Tensor> {
    let (batch, lines, width, channels) = input.dims4()?;
    let product = input.contiguous()?.reshape(((), channels))?.matmul(&weights.contiguous()?)?;
    product.reshape((batch, lines, width, ()))
}
