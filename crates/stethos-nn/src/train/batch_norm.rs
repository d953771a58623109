//! Batch norm in training. Each direction has three parts: a shard sums its rows, the sums of all
//! shards are pooled, and each shard applies the result.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::kernel::{Activation, Finish, Matrix, column_sums, level};
use crate::layer::BATCH_NORM_EPSILON;

/// One shard's column sums.
#[derive(Debug, Default)]
pub(super) struct Sums {
    rows: usize,
    totals: Matrix,
    /// Forward sums are taken about this row, or a large mean would drown the variance.
    pivot: Matrix,
}

impl Sums {
    /// Sums the deviations and their squares.
    pub(super) fn of_values(&mut self, values: &Matrix) {
        self.start(values);
        self.pivot.fill(1, values.columns(), std::iter::once(values.row(0)));
        dispatch!(level(), simd => sum_values(simd, values, self));
    }

    /// Takes `gradient` back through the activation, then sums it, and its product with the raw
    /// value's deviation from the batch mean where the layer has batch norm.
    pub(super) fn of_gradient(
        &mut self,
        gradient: &mut Matrix,
        activation: Activation,
        output: &Matrix,
        norm: Option<(&Matrix, &Norm)>,
    ) {
        self.start(gradient);
        dispatch!(level(), simd => sum_gradient(simd, gradient, activation, output, norm, self));
    }

    /// The sum of the gradient and the sum of that product: the gradients of a bias or shift, and,
    /// but for a factor, of a scale.
    pub(super) fn totals(&self) -> [&[f32]; 2] {
        [self.totals.row(0), self.totals.row(1)]
    }

    fn start(&mut self, summed: &Matrix) {
        self.rows = summed.rows();
        self.totals.zero(2, summed.columns());
    }
}

/// What the shards of a batch share about one layer.
#[derive(Debug, Default)]
pub(super) struct Norm {
    rows: usize,
    variances: Vec<f64>,
    /// A row for each of the constants below.
    terms: Matrix,
}

const MEAN: usize = 0;
const GAIN: usize = 1;
const SHIFT: usize = 2;
const SLOPE: usize = 3;
const OFFSET: usize = 4;

impl Norm {
    pub(super) fn pool_values(&mut self, shards: &[&Sums], scales: &[f32], shifts: &[f32]) {
        self.rows = shards.iter().map(|sums| sums.rows).sum();
        // In double precision, plain powers about zero lose nothing that matters.
        let mut powers = vec![(0.0, 0.0); scales.len()];
        for sums in shards {
            let [firsts, seconds] = sums.totals();
            for ((total, &pivot), (&first, &second)) in
                powers.iter_mut().zip(sums.pivot.row(0)).zip(firsts.iter().zip(seconds))
            {
                let (pivot, first, rows) = (f64::from(pivot), f64::from(first), sums.rows as f64);
                total.0 += first + rows * pivot;
                total.1 += f64::from(second) + pivot * (2.0 * first + rows * pivot);
            }
        }
        let share = 1.0 / self.rows as f64;
        self.variances.clear();
        self.variances.extend(powers.iter().map(|(sum, squares)| (squares * share - (sum * share).powi(2)).max(0.0)));
        self.terms.zero(OFFSET + 1, scales.len());
        self.terms.row_mut(SHIFT).copy_from_slice(shifts);
        self.terms.row_mut(MEAN).iter_mut().zip(&powers).for_each(|(mean, (sum, _))| *mean = (sum * share) as f32);
        for ((gain, scale), variance) in self.terms.row_mut(GAIN).iter_mut().zip(scales).zip(&self.variances) {
            *gain = scale * precision(*variance);
        }
    }

    pub(super) fn pool_gradients(&mut self, shards: &[&Sums]) {
        for (row, total) in [(OFFSET, 0), (SLOPE, 1)] {
            for sums in shards {
                self.terms
                    .row_mut(row)
                    .iter_mut()
                    .zip(sums.totals()[total])
                    .for_each(|(sum, term)| *sum += term / self.rows as f32);
            }
        }
        for (slope, variance) in self.terms.row_mut(SLOPE).iter_mut().zip(&self.variances) {
            *slope /= *variance as f32 + BATCH_NORM_EPSILON;
        }
    }

    /// The batch's means, then its unbiased variances.
    pub(super) fn statistics(&self) -> impl Iterator<Item = f64> {
        let correction = self.rows as f64 / (self.rows.max(2) - 1) as f64;
        let means = self.terms.row(MEAN).iter().map(|&mean| f64::from(mean));
        means.chain(self.variances.iter().map(move |variance| variance * correction))
    }

    /// One shard's part of the scale's gradient.
    pub(super) fn scale_gradient(&self, sums: &Sums, gradient: &mut [f32]) {
        for ((slot, product), variance) in gradient.iter_mut().zip(sums.totals()[1]).zip(&self.variances) {
            *slot = product * precision(*variance);
        }
    }

    pub(super) fn forward(&self, raw: &Matrix, finish: Finish, output: &mut Matrix) {
        dispatch!(level(), simd => normalise(simd, &self.terms, raw, finish, output));
    }

    /// Turns the gradient of the normalised values into that of the raw ones.
    pub(super) fn backward(&self, raw: &Matrix, gradient: &mut Matrix) {
        dispatch!(level(), simd => denormalise(simd, &self.terms, raw, gradient));
    }
}

fn precision(variance: f64) -> f32 {
    (variance as f32 + BATCH_NORM_EPSILON).sqrt().recip()
}

#[simd]
fn sum_values<S: Simd>(simd: S, values: &Matrix, sums: &mut Sums) {
    let (lanes, pivot) = (values.lanes(), sums.pivot.lanes());
    column_sums(
        simd,
        values.rows(),
        &mut sums.totals,
        #[inline(always)]
        |index, vector| {
            let deviation = lanes[index].load(simd) - pivot[vector].load(simd);
            [deviation, deviation * deviation]
        },
    );
}

#[simd]
fn sum_gradient<S: Simd>(
    simd: S,
    gradient: &mut Matrix,
    activation: Activation,
    output: &Matrix,
    norm: Option<(&Matrix, &Norm)>,
    sums: &mut Sums,
) {
    let (rows, lanes) = (gradient.rows(), gradient.lanes_mut());
    let output = (activation != Activation::NONE).then(|| output.lanes());
    let norm = norm.map(|(raw, norm)| (raw.lanes(), norm.terms.line(MEAN, 1)));
    column_sums(
        simd,
        rows,
        &mut sums.totals,
        #[inline(always)]
        |index, vector| {
            let mut gradient = lanes[index].load(simd);
            if let Some(output) = output {
                gradient = activation.pass(gradient, output[index].load(simd));
                lanes[index].store(gradient);
            }
            match norm {
                Some((raw, means)) => [gradient, gradient * (raw[index].load(simd) - means[vector].load(simd))],
                None => [gradient; 2],
            }
        },
    );
}

#[simd]
fn normalise<S: Simd>(simd: S, terms: &Matrix, raw: &Matrix, finish: Finish, output: &mut Matrix) {
    let stride = raw.stride();
    let [means, gains, shifts] = [MEAN, GAIN, SHIFT].map(|row| terms.line(row, 1));
    for (raw, output) in raw.lanes().chunks_exact(stride).zip(output.lanes_mut().chunks_exact_mut(stride)) {
        for vector in 0..stride {
            let deviation = raw[vector].load(simd) - means[vector].load(simd);
            finish.store(deviation.mul_add(gains[vector].load(simd), shifts[vector].load(simd)), &mut output[vector]);
        }
    }
}

#[simd]
fn denormalise<S: Simd>(simd: S, terms: &Matrix, raw: &Matrix, gradient: &mut Matrix) {
    let stride = raw.stride();
    let [means, gains, slopes, offsets] = [MEAN, GAIN, SLOPE, OFFSET].map(|row| terms.line(row, 1));
    for (raw, gradient) in raw.lanes().chunks_exact(stride).zip(gradient.lanes_mut().chunks_exact_mut(stride)) {
        for vector in 0..stride {
            let deviation = raw[vector].load(simd) - means[vector].load(simd);
            let shared = deviation.mul_add(slopes[vector].load(simd), offsets[vector].load(simd));
            gradient[vector].store((gradient[vector].load(simd) - shared) * gains[vector].load(simd));
        }
    }
}
