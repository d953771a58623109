use candle_core::Tensor;
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::{Gradients, Op, Pass};
use crate::architecture::Shape;
use crate::kernel::{Finish, Lanes, Matrix, level};
use crate::plan::Taps;

/// The mean of each channel over a window.
#[derive(Debug)]
pub(crate) struct Mean {
    input: Shape,
    lines: usize,
}

impl Mean {
    pub(crate) fn new(input: Shape, lines: usize) -> Self {
        Self { input, lines }
    }

    /// Each output row with each input row that it averages.
    fn pairs<'a>(&self, pass: &Pass<'a>) -> impl Iterator<Item = (usize, usize)> + use<'a> {
        let width = self.input.width;
        pass.sources.chunks_exact(self.lines).enumerate().flat_map(move |(output, sources)| {
            let firsts = sources.iter().flatten().map(move |&line| line as usize * width);
            firsts.flat_map(move |first| first..first + width).map(move |input| (output, input))
        })
    }

    fn add_share(&self, terms: &[Lanes], sums: &mut [Lanes]) {
        let share = 1.0 / (self.lines * self.input.width) as f32;
        dispatch!(level(), simd => add_scaled(simd, terms, share, sums));
    }
}

#[simd]
fn add_scaled<S: Simd>(simd: S, terms: &[Lanes], scale: f32, sums: &mut [Lanes]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        sum.add(term.load(simd) * scale);
    }
}

impl Op for Mean {
    fn output(&self) -> Shape {
        Shape { width: 1, ..self.input }
    }

    fn taps(&self) -> Option<Taps> {
        Some(Taps::whole(self.lines))
    }

    fn plain(&self, input: &Tensor, _: &Tensor) -> candle_core::Result<Tensor> {
        input.mean_keepdim(2)?.mean_keepdim(1)
    }

    fn forward(&self, pass: Pass, _: Finish, output: &mut Matrix) {
        output.floats_mut().fill(0.0);
        for (to, from) in self.pairs(&pass) {
            self.add_share(pass.input.line(from, 1), output.line_mut(to, 1));
        }
    }

    fn backward(&self, pass: Pass, gradients: Gradients) {
        let Some(input) = gradients.input else { return };
        input.floats_mut().fill(0.0);
        for (from, to) in self.pairs(&pass) {
            self.add_share(gradients.output.line(from, 1), input.line_mut(to, 1));
        }
    }
}
