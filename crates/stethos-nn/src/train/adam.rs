use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::Recipe;
use crate::kernel::{Activation, LANES, Lanes, Matrix, Vector, level, splat};

pub(super) const MEAN_DECAY: f32 = 0.9;
pub(super) const SQUARE_DECAY: f32 = 0.999;
pub(super) const EPSILON: f32 = 1e-7;
/// The moments of a dead unit decay into slow subnormal numbers unless they are cut off.
const NEGLIGIBLE: f32 = 1e-30;

/// Adam's running moments for one layer.
#[derive(Debug, Default)]
pub(super) struct Adam {
    means: Matrix,
    squares: Matrix,
}

/// The size of step number `step`, from 1, with the correction for the moments' start at zero.
pub(super) fn rate(recipe: &Recipe, step: u64) -> f32 {
    let correction = |decay: f32| 1.0 - f64::from(decay).powf(step as f64);
    recipe.learning_rate * (correction(SQUARE_DECAY).sqrt() / correction(MEAN_DECAY)) as f32
}

impl Adam {
    /// Starts from joined [`Adam::moments`].
    pub(super) fn new(columns: usize, moments: &[f32]) -> Self {
        let (mut adam, (means, squares)) = (Self::default(), moments.split_at(moments.len() / 2));
        adam.means.fill(means.len() / columns, columns, means.chunks_exact(columns));
        adam.squares.fill(squares.len() / columns, columns, squares.chunks_exact(columns));
        adam
    }

    /// The rows of the means, then those of the squares.
    pub(super) fn moments(&self) -> impl Iterator<Item = &[f32]> {
        [&self.means, &self.squares].into_iter().flat_map(|matrix| (0..matrix.rows()).map(|row| matrix.row(row)))
    }

    /// Takes step number `step`, from 1, along the sum of the shards' gradients.
    pub(super) fn step(&mut self, recipe: &Recipe, step: u64, gradients: &[&[Lanes]], parameters: &mut [f32]) {
        let rate = rate(recipe, step);
        let limit = Activation { floor: -recipe.gradient_limit, ceiling: recipe.gradient_limit };
        dispatch!(level(), simd => update(simd, self, rate, limit, gradients, parameters));
    }
}

#[inline(always)]
fn decay<S: Simd>(moment: &mut Lanes, decay: f32, news: Vector<S>) -> Vector<S> {
    let value = moment.load(news.simd) * decay + news * (1.0 - decay);
    let value = value.abs().simd_lt(NEGLIGIBLE).select(splat(news.simd, 0.0), value);
    moment.store(value);
    value
}

#[simd]
fn update<S: Simd>(
    simd: S,
    adam: &mut Adam,
    rate: f32,
    limit: Activation,
    gradients: &[&[Lanes]],
    parameters: &mut [f32],
) {
    let columns = adam.means.columns();
    let (means, squares) = (adam.means.lanes_mut(), adam.squares.lanes_mut());
    let mut index = 0;
    for row in parameters.chunks_exact_mut(columns) {
        for values in row.chunks_mut(LANES) {
            let mut gradient = splat(simd, 0.0);
            for shard in gradients {
                gradient += shard[index].load(simd);
            }
            let gradient = limit.apply(gradient);
            let mean = decay(&mut means[index], MEAN_DECAY, gradient);
            let square = decay(&mut squares[index], SQUARE_DECAY, gradient * gradient);
            let change = mean * rate / (square.sqrt() + EPSILON);
            if values.len() == LANES {
                (Vector::from_slice(simd, values) - change).store_slice(values);
            } else {
                values.iter_mut().zip(change.to_array()).for_each(|(value, change)| *value -= change);
            }
            index += 1;
        }
    }
}
