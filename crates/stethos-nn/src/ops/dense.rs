use candle_core::Tensor;

use super::{Gradients, Init, Op, Pass, plain_product};
use crate::architecture::Shape;
use crate::kernel::{Destination, Finish, LANES, Lanes, Left, Matrix, Right, multiply, pack};

/// A matrix product over the channels of a position, or over a whole line.
#[derive(Debug)]
pub(crate) struct Dense {
    inputs: usize,
    output: Shape,
    /// The kernel area of the convolution that this product finishes.
    area: usize,
}

impl Dense {
    pub(crate) fn per_position(input: Shape, channels: usize, area: usize) -> Self {
        Self { inputs: input.channels, output: Shape { channels, ..input }, area }
    }

    /// Rows have no padding here, so a line can be read as one long row.
    pub(crate) fn per_line(input: Shape, channels: usize) -> Self {
        Self { inputs: input.width * input.channels, output: Shape { width: 1, channels }, area: 1 }
    }

    fn input_vectors(&self) -> usize {
        self.inputs.div_ceil(LANES)
    }
}

fn rows_of(lanes: &mut [Lanes], vectors: usize) -> Destination<'_> {
    Destination { lanes, vectors, stride: vectors }
}

impl Op for Dense {
    fn output(&self) -> Shape {
        self.output
    }

    fn weight_rows(&self) -> usize {
        self.inputs
    }

    fn init(&self) -> Init {
        Init::Glorot { fans: self.inputs + self.area * self.output.channels }
    }

    fn plain(&self, input: &Tensor, weights: &Tensor) -> candle_core::Result<Tensor> {
        plain_product(&input.reshape((input.dim(0)?, (), self.output.width, self.inputs))?, weights)
    }

    fn prepare(&self, weights: &Matrix, forward: &mut Matrix) {
        let (lanes, stride) = (weights.lanes(), weights.stride());
        forward.reshape(self.inputs, self.output.channels);
        pack(forward.lanes_mut(), self.inputs, stride, |row, vector| lanes[row * stride + vector]);
    }

    fn prepare_reverse(&self, weights: &Matrix, reverse: &mut Matrix) {
        let (values, stride): (&[f32], _) = (bytemuck::cast_slice(weights.lanes()), weights.stride() * LANES);
        reverse.reshape(self.output.channels, self.inputs);
        pack(reverse.lanes_mut(), self.output.channels, self.input_vectors(), |output, vector| {
            let column = &values[vector * LANES * stride + output..];
            Lanes(std::array::from_fn(|lane| column.get(lane * stride).copied().unwrap_or(0.0)))
        });
    }

    fn forward(&self, pass: Pass, finish: Finish, output: &mut Matrix) {
        let input = Left::new(pass.input.lanes(), output.rows(), self.inputs, self.input_vectors());
        let vectors = output.stride();
        multiply(input, Right::Packed(pass.weights.forward.lanes()), rows_of(output.lanes_mut(), vectors), finish);
    }

    fn backward(&self, pass: Pass, gradients: Gradients) {
        let (output, rows, vectors) = (gradients.output.lanes(), gradients.output.rows(), gradients.output.stride());
        let input = Left::new(pass.input.lanes(), rows, self.inputs, self.input_vectors());
        multiply(input.transposed(), Right::Rows(output, vectors), rows_of(gradients.weights, vectors), Finish::STORE);
        if let Some(gradient) = gradients.input {
            multiply(
                Left::new(output, rows, self.output.channels, vectors),
                Right::Packed(pass.weights.reverse.lanes()),
                rows_of(gradient.lanes_mut(), self.input_vectors()),
                Finish::STORE,
            );
        }
    }
}
